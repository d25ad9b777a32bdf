#if canImport(FoundationEssentials)
  internal import FoundationEssentials
#else
  internal import Foundation
#endif

/// Reads and replaces files in one piece.
///
/// It adds what Foundation lacks: a read that has a limit and takes pipes, and a replacement that
/// survives a crash.
package enum WholeFile {
  /// Reads a regular file.
  package static func read(_ path: String) throws(SystemError) -> [UInt8] {
    // In a relative path `URL` would expand `~`, and would fold `link/..` without following the link.
    let absolute =
      path.hasPrefix("/") ? path : FileManager.default.currentDirectoryPath + "/" + path
    do {
      return Array(try Data(contentsOf: URL(filePath: absolute, directoryHint: .notDirectory)))
    } catch {
      let cause = (error as? CocoaError)?.underlying as? POSIXError
      throw SystemError(code: cause?.code.rawValue ?? EIO)
    }
  }
}

// MARK: Reading with a limit

extension WholeFile {
  /// Why a file was not read.
  package enum Refusal: Error, CustomStringConvertible {
    case system(SystemError)
    case tooLarge(limit: Int)

    package var description: String {
      switch self {
      case .system(let error): error.description
      case .tooLarge(let limit):
        "it is larger than \(Int((Double(limit) / Double(1 << 20)).rounded())) MB"
      }
    }
  }

  /// How much of a file is enough to tell its kind.
  private static let startSize = 4096

  /// Reads a file that a user has named, which may be anything.
  ///
  /// If `isWanted` refuses the file's first bytes, only those are returned. They are enough for a
  /// reader to say what is wrong.
  package static func read(_ path: String, limit: Int, ifStart isWanted: ([UInt8]) -> Bool)
    throws(Refusal) -> [UInt8]
  {
    guard let stream = fopen(path, "re") else { throw .system(.last) }
    defer { fclose(stream) }
    var status = stat()
    guard fstat(fileno(stream), &status) == 0 else { throw .system(.last) }
    // A device such as /dev/zero never ends.
    guard status.st_mode & S_IFMT != S_IFCHR else { throw .system(SystemError(code: ENOTSUP)) }

    var chunk = [UInt8](repeating: 0, count: 1 << 16)
    var count = fread(&chunk, 1, startSize, stream)
    var contents = Array(chunk[..<count])
    if count == startSize, isWanted(contents) {
      guard status.st_size <= limit else { throw .tooLarge(limit: limit) }
      contents.reserveCapacity(Int(status.st_size))
      repeat {
        count = fread(&chunk, 1, chunk.count, stream)
        contents += chunk[..<count]
        // A pipe has no size to ask for.
        guard contents.count <= limit else { throw .tooLarge(limit: limit) }
      } while count > 0
    }
    guard ferror(stream) == 0 else { throw .system(.last) }
    return contents
  }
}

// MARK: Replacing

extension WholeFile {
  /// Gives a file new contents, so that after any failure or crash it holds the old or the new.
  ///
  /// The file keeps its permissions, and a symbolic link keeps pointing at it.
  package static func replace(_ path: String, with bytes: [UInt8]) throws(SystemError) {
    _ = try replace(path, with: bytes, if: nil)
  }

  /// Replaces a file as above, unless it exists and `mayReplace` refuses its contents.
  ///
  /// No other process that calls this can replace the file between the question and the change.
  /// Returns whether the file was replaced.
  package static func replace(
    _ path: String, with bytes: [UInt8], if mayReplace: (([UInt8]) -> Bool)?
  ) throws(SystemError) -> Bool {
    let target = try followingLinks(path)
    var status = stat()
    let exists = stat(target, &status) == 0
    if exists {
      // Renaming would replace even a read-only file or a device.
      let kind = status.st_mode & S_IFMT
      guard kind == S_IFREG else { throw SystemError(code: kind == S_IFDIR ? EISDIR : ENOTSUP) }
      guard access(target, W_OK) == 0 else { throw .last }
    }

    let randomName = String(UInt64.random(in: 0...(.max)), radix: 36)
    let draft = folder(of: target) + ".mortal-\(randomName).tmp"
    let mode: mode_t = exists ? 0o600 : 0o666
    let unnamed = openUnnamed(beside: target, mode: mode)
    let descriptor = unnamed ?? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
    guard descriptor >= 0 else { throw .last }
    defer { close(descriptor) }
    do throws(SystemError) {
      if exists {
        // Only root may give a file away, and some file systems have no permissions.
        _ = fchown(descriptor, status.st_uid, status.st_gid)
        fchmod(descriptor, status.st_mode & 0o777)
      }
      try writeAll(bytes, to: descriptor)
      guard flush(descriptor) else { throw .last }
      let lock = mayReplace == nil ? nil : lock(target)
      defer { if let lock { close(lock) } }
      if let mayReplace, access(target, F_OK) == 0, !mayReplace(try read(target)) {
        unlink(draft)
        return false
      }
      if let unnamed,
        linkat(AT_FDCWD, "/proc/self/fd/\(unnamed)", AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0
      {
        throw .last
      }
      guard rename(draft, target) == 0 else { throw .last }
    } catch {
      unlink(draft)
      throw error
    }
    flushFolder(of: target)
    return true
  }

  /// The absolute path with no link in it. The file need not exist.
  package static func canonicalPath(of path: String) -> String {
    let target = (try? followingLinks(path)) ?? path
    let folder = folder(of: target)
    guard let resolved = realpath(folder + ".", nil) else { return target }
    defer { free(resolved) }
    let name = String(decoding: target.utf8.dropFirst(folder.utf8.count), as: UTF8.self)
    return String(cString: resolved) + "/" + name
  }

  /// Waits for the lock on a file, which closing the result gives up.
  ///
  /// Returns `nil` if there is no such file, or its file system has no locks.
  private static func lock(_ path: String) -> Int32? {
    while true {
      let descriptor = open(path, O_RDONLY | O_CLOEXEC)
      guard descriptor >= 0 else { return nil }
      let isLocked = flock(descriptor, LOCK_EX) == 0
      let canTryAgain = isLocked || errno == EINTR
      // The lock's last holder may have replaced the file, and then this lock is on the old file.
      var locked = stat()
      var current = stat()
      let isKnown = fstat(descriptor, &locked) == 0 && stat(path, &current) == 0
      if isLocked, isKnown, locked.st_ino == current.st_ino { return descriptor }
      close(descriptor)
      guard canTryAgain, isKnown else { return nil }
    }
  }

  /// A file with no name yet, which leaves nothing behind if the process is killed while writing.
  private static func openUnnamed(beside path: String, mode: mode_t) -> Int32? {
    #if os(Linux)
      // `O_TMPFILE` of <asm-generic/fcntl.h>, which Swift does not import.
      let isTemporary: Int32 = 0x40_0000 | O_DIRECTORY
      guard access("/proc/self/fd", X_OK) == 0 else { return nil }
      let descriptor = open(folder(of: path) + ".", isTemporary | O_WRONLY | O_CLOEXEC, mode)
      return descriptor < 0 ? nil : descriptor
    #else
      return nil
    #endif
  }

  private static func writeAll(_ bytes: [UInt8], to descriptor: Int32) throws(SystemError) {
    var rest = bytes[...]
    while !rest.isEmpty {
      let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, min($0.count, 1 << 30)) }
      if count >= 0 { rest = rest.dropFirst(count) } else if errno != EINTR { throw .last }
    }
  }

  private static func flush(_ descriptor: Int32) -> Bool {
    #if canImport(Darwin)
      if fcntl(descriptor, F_FULLFSYNC) == 0 { return true }
    #endif
    return fsync(descriptor) == 0
  }

  /// Makes the new name last too. The file is replaced by now, so a failure is not reported.
  private static func flushFolder(of path: String) {
    let descriptor = open(folder(of: path) + ".", O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { return }
    _ = flush(descriptor)
    close(descriptor)
  }

  /// Everything up to the last slash, and that slash.
  ///
  /// `URL` would fold `link/..` without following the link, and so name another folder.
  package static func folder(of path: String) -> String {
    guard let slash = path.utf8.lastIndex(of: UInt8(ascii: "/")) else { return "" }
    return String(decoding: path.utf8[...slash], as: UTF8.self)
  }

  /// Unlike `realpath`, this also follows a link to a file that does not exist yet.
  private static func followingLinks(_ start: String) throws(SystemError) -> String {
    // Linux's `MAXSYMLINKS`.
    let longestChain = 40
    var path = start
    for _ in 0..<longestChain {
      guard let target = try? FileManager.default.destinationOfSymbolicLink(atPath: path) else {
        return path
      }
      path = target.hasPrefix("/") ? target : folder(of: path) + target
    }
    throw SystemError(code: ELOOP)
  }
}
