/// An open file, closed on release and never inherited by a child.
///
/// It stands in for `FileHandle`, which would link all of Foundation and its 40 MB of ICU data.
package final class File: Sendable {
  package static let standardOutput = File(descriptor: STDOUT_FILENO)
  package static let standardError = File(descriptor: STDERR_FILENO)

  package let descriptor: Int32

  package init(descriptor: Int32) { self.descriptor = descriptor }

  package convenience init(path: String, flags: Int32 = O_RDONLY) throws(SystemError) {
    let descriptor = open(path, flags | O_CLOEXEC, 0o666)
    guard descriptor >= 0 else { throw .last }
    self.init(descriptor: descriptor)
  }

  deinit { close(descriptor) }

  package var isTerminal: Bool { isatty(descriptor) == 1 }

  /// The size of a regular file, or `nil` for any other kind.
  package var regularSize: Int? {
    var status = stat()
    guard fstat(descriptor, &status) == 0, status.isRegular else { return nil }
    return Int(status.st_size)
  }

  /// Whether a path still leads to this very file.
  package func isAt(_ path: String) -> Bool {
    var own = stat()
    var other = stat()
    guard fstat(descriptor, &own) == 0, stat(path, &other) == 0 else { return false }
    return own.st_dev == other.st_dev && own.st_ino == other.st_ino
  }

  /// Reads to the end, failing if nothing arrives for `patience`.
  package func readAll(patience: Duration = .seconds(60)) throws(SystemError) -> [UInt8] {
    var contents: [UInt8] = []
    var chunk = [UInt8](repeating: 0, count: 16384)
    while true {
      var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
      if poll(&request, 1, patience.wholeMilliseconds) == 0 { throw SystemError(code: ETIMEDOUT) }
      let count = read(descriptor, &chunk, chunk.count)
      if count == 0 { return contents }
      guard count > 0 || errno == EINTR else { throw .last }
      contents += chunk.prefix(max(0, count))
    }
  }

  package func write(_ text: String) throws(SystemError) { try write(Array(text.utf8)) }

  package func write(_ bytes: [UInt8]) throws(SystemError) {
    var rest = bytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { writeSome(descriptor, $0) }
      if count >= 0 {
        rest = rest.dropFirst(count)
      } else if errno == EAGAIN {
        // The program shared this stream with us, and may have left it non-blocking.
        var request = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
        poll(&request, 1, -1)
      } else if errno != EINTR {
        throw .last
      }
    }
  }
}

extension stat {
  package var isRegular: Bool { st_mode & S_IFMT == S_IFREG }
}

extension Duration {
  /// Rounded up, as `poll` takes it.
  package var wholeMilliseconds: Int32 {
    Int32(clamping: Int((self / .milliseconds(1)).rounded(.up)))
  }
}

/// The C library's `write`, which the method of that name hides.
private func writeSome(_ descriptor: Int32, _ bytes: UnsafeRawBufferPointer) -> Int {
  write(descriptor, bytes.baseAddress, bytes.count)
}
