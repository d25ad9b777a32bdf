import CMortalShim
import MortalFiles

/// A place for a report, checked before the work starts and written when it ends.
///
/// A regular file is replaced whole, so its earlier contents outlive a run that fails.
package struct OutputFile {
  package let path: String

  /// A device, pipe or standard stream, which cannot be replaced and is written in place.
  private let stream: File?

  package init(path: String) throws(SystemError) {
    var status = stat()
    let exists = stat(path, &status) == 0
    let namesDescriptor = ["/dev/std", "/dev/fd/", "/proc/"].contains(where: path.hasPrefix)
    if exists, !status.isRegular || namesDescriptor {
      self.path = path
      stream = try File(path: path, flags: O_WRONLY | O_APPEND)
      return
    }
    guard !path.isEmpty else { throw SystemError(code: ENOENT) }
    guard exists ? access(path, W_OK) == 0 : mortal_errno() == ENOENT else { throw .last }
    self.path = Path.resolved(path) ?? path
    stream = nil
    _ = try File(path: draftPath, flags: O_WRONLY | O_CREAT | O_EXCL)
    unlink(draftPath)
  }

  package func write(_ bytes: [UInt8]) throws(SystemError) {
    if let stream { return try stream.write(bytes) }
    do { try WholeFile.replace(path, with: bytes) } catch { throw SystemError(code: error.code) }
  }

  private var draftPath: String { "\(path).\(getpid()).tmp" }
}
