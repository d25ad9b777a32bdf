import Foundation
import MortalSystem

/// The few questions that the check asks of the file system.
enum FileSystem {
  /// What `stat` says about a file.
  ///
  /// `FileManager.attributesOfItem` does not follow symbolic links, and looks up the names of each
  /// file's owner and group.
  struct Status {
    enum Kind { case file, folder, other }

    struct Identity: Hashable {
      let device: UInt64
      let inode: UInt64
    }

    let kind: Kind
    let identity: Identity
    let size: Int
    let modified: timespec
  }

  static var workingDirectory: AbsolutePath {
    AbsolutePath(FileManager.default.currentDirectoryPath)
  }

  /// The path from the root, with no link in it.
  static func realPath(of path: String) -> AbsolutePath {
    AbsolutePath(url(of: path).resolvingSymlinksInPath().path)
  }

  /// Follows symbolic links.
  static func status(of path: String) throws(SystemError) -> Status {
    var status = stat()
    guard stat(path, &status) == 0 else { throw .last }
    let kind: Status.Kind =
      switch status.st_mode & S_IFMT {
      case S_IFREG: .file
      case S_IFDIR: .folder
      default: .other
      }
    let identity = Status.Identity(
      device: UInt64(truncatingIfNeeded: status.st_dev), inode: UInt64(status.st_ino))
    #if canImport(Darwin)
      let modified = status.st_mtimespec
    #else
      let modified = status.st_mtim
    #endif
    return Status(kind: kind, identity: identity, size: Int(status.st_size), modified: modified)
  }

  static func isLink(_ path: String) -> Bool {
    var status = stat()
    return lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK
  }

  /// The names in a folder, sorted, and without the hidden files.
  static func names(in folder: String) throws(SystemError) -> [String] {
    do {
      let names = try FileManager.default.contentsOfDirectory(atPath: folder)
      return names.filter { !$0.hasPrefix(".") }.sorted()
    } catch {
      throw cause(of: error)
    }
  }

  /// Makes a folder, and the folders above it.
  static func makeFolder(_ path: String) throws(SystemError) {
    if let existing = try? status(of: path), existing.kind != .folder {
      throw SystemError(code: ENOTDIR)
    }
    do {
      try FileManager.default.createDirectory(at: url(of: path), withIntermediateDirectories: true)
    } catch {
      throw cause(of: error)
    }
  }

  /// The path is made absolute first, since `URL` would expand a leading `~` in a file's name.
  static func url(of path: String) -> URL {
    URL(
      filePath: path.hasPrefix("/") ? path : FileManager.default.currentDirectoryPath + "/" + path)
  }

  /// The system's own reason, which is shorter and more exact than Foundation's.
  private static func cause(of error: any Error) -> SystemError {
    let cause = (error as? CocoaError)?.underlying as? POSIXError
    return SystemError(code: cause?.code.rawValue ?? EIO)
  }
}
