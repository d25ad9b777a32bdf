import CMortalShim
import MortalSystem

/// An open file, closed on release and never inherited by a child.
package final class File: Sendable {
  package static let standardOutput = File(descriptor: STDOUT_FILENO)
  package static let standardError = File(descriptor: STDERR_FILENO)

  let descriptor: Int32

  init(descriptor: Int32) { self.descriptor = descriptor }

  convenience init(path: String, flags: Int32 = O_RDONLY) throws(SystemError) {
    let descriptor = mortal_open(path, flags)
    guard descriptor >= 0 else { throw .last }
    self.init(descriptor: descriptor)
  }

  deinit { close(descriptor) }

  package var isTerminal: Bool { isatty(descriptor) == 1 }

  /// The size of a regular file, or `nil` for any other kind.
  var regularSize: Int? {
    var status = stat()
    guard fstat(descriptor, &status) == 0, status.isRegular else { return nil }
    return Int(status.st_size)
  }

  /// A path to this very file: `usual` if that leads here, and otherwise one through `/proc`.
  func path(unlessItIs usual: String) -> String {
    var (own, other) = (stat(), stat())
    let isSame =
      fstat(descriptor, &own) == 0 && stat(usual, &other) == 0
      && (own.st_dev, own.st_ino) == (other.st_dev, other.st_ino)
    return isSame ? usual : "/proc/\(getpid())/fd/\(descriptor)"
  }

  /// Reads to the end, failing if nothing arrives for `patience`.
  func readAll(patience: Duration = .seconds(60)) throws(SystemError) -> [UInt8] {
    var contents: [UInt8] = []
    var chunk = [UInt8](repeating: 0, count: 16384)
    while true {
      var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
      if poll(&request, 1, patience.milliseconds) == 0 { throw SystemError(code: ETIMEDOUT) }
      let count = read(descriptor, &chunk, chunk.count)
      if count == 0 { return contents }
      if count > 0 { contents += chunk[..<count] } else if mortal_errno() != EINTR { throw .last }
    }
  }

  package func write(_ text: String) throws(SystemError) { try write(Array(text.utf8)) }

  package func write(_ bytes: [UInt8]) throws(SystemError) {
    var rest = bytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { CMortalShim.write(descriptor, $0.baseAddress, $0.count) }
      if count >= 0 {
        rest = rest.dropFirst(count)
      } else if mortal_errno() == EAGAIN {
        // The program shared this stream with us, and may have left it non-blocking.
        var request = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
        poll(&request, 1, -1)
      } else if mortal_errno() != EINTR {
        throw .last
      }
    }
  }
}

extension stat {
  var isRegular: Bool { st_mode & S_IFMT == S_IFREG }
}

extension Duration {
  var milliseconds: Int32 { Int32(clamping: Int((self / .milliseconds(1)).rounded(.up))) }
}
