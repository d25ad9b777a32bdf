import MortalSystem

/// A place for a report, checked before the work starts and written when it ends.
///
/// A regular file is replaced whole, so its earlier contents outlive a run that fails.
struct OutputFile {
  enum Refusal: Error, CustomStringConvertible {
    case system(SystemError)
    case isProgram

    var description: String {
      switch self {
      case .system(let error): error.description
      case .isProgram: "that would replace a program or a core file"
      }
    }
  }

  let path: String

  /// A device, pipe or standard stream, which cannot be replaced and is written in place.
  private let stream: File?

  init(path: String) throws(Refusal) {
    var status = stat()
    let exists = stat(path, &status) == 0
    let namesDescriptor = ["/dev/std", "/dev/fd/", "/proc/"].contains(where: path.hasPrefix)
    if exists, !status.isRegular || namesDescriptor {
      self.path = path
      do { stream = try File(path: path, flags: O_WRONLY | O_APPEND) } catch {
        throw .system(error)
      }
      return
    }
    guard !path.isEmpty else { throw .system(SystemError(code: ENOENT)) }
    guard exists ? access(path, W_OK) == 0 : errno == ENOENT else { throw .system(.last) }
    guard !Self.isProgram(at: path) else { throw .isProgram }
    self.path = exists ? WholeFile.canonicalPath(of: path) : path
    stream = nil
    // Only trying tells whether a file can be made in that folder.
    do { _ = try File(path: draftPath, flags: O_WRONLY | O_CREAT | O_EXCL) } catch {
      throw .system(error)
    }
    unlink(draftPath)
  }

  /// Whether writing would replace an earlier file.
  var replacesFile: Bool { stream == nil && access(path, F_OK) == 0 }

  func write(_ bytes: [UInt8]) throws(Refusal) {
    if let stream {
      do { return try stream.write(bytes) } catch { throw .system(error) }
    }
    // The command may have built one there in the meantime.
    guard !Self.isProgram(at: path) else { throw .isProgram }
    do { try WholeFile.replace(path, with: bytes) } catch { throw .system(error) }
  }

  /// Whether two paths name one file, which need not exist yet.
  static func isSame(_ first: String, _ second: String) -> Bool {
    WholeFile.canonicalPath(of: first) == WholeFile.canonicalPath(of: second)
  }

  private var draftPath: String { "\(path).\(getpid()).tmp" }

  /// No report begins as an ELF file or a script does.
  private static func isProgram(at path: String) -> Bool {
    guard let file = try? File(path: path, flags: O_RDONLY | O_NONBLOCK) else { return false }
    var start = [UInt8](repeating: 0, count: 4)
    return read(file.descriptor, &start, start.count) > 0
      && (start.starts(with: "\u{7f}ELF".utf8) || start.starts(with: "#!".utf8))
  }
}
