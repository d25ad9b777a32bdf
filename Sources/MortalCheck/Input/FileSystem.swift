import MortalSystem

/// The few questions that the check asks of the file system.
enum FileSystem {
  struct Entry {
    struct Identity: Hashable {
      let device, inode: UInt64
    }

    let identity: Identity
    let isFolder, isFile: Bool
    let size: Int
    let modified: timespec
  }

  /// Follows symbolic links.
  static func entry(at path: String) throws(SystemError) -> Entry {
    var status = stat()
    guard stat(path, &status) == 0 else { throw SystemError(code: errno) }
    #if canImport(Darwin)
      let modified = status.st_mtimespec
    #else
      let modified = status.st_mtim
    #endif
    return Entry(
      identity: .init(
        device: .init(truncatingIfNeeded: status.st_dev), inode: .init(status.st_ino)),
      isFolder: status.st_mode & S_IFMT == S_IFDIR, isFile: status.st_mode & S_IFMT == S_IFREG,
      size: Int(status.st_size), modified: modified)
  }

  static func isLink(_ path: String) -> Bool {
    var status = stat()
    return lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK
  }

  /// In order, and less the hidden ones.
  static func names(in folder: String) throws(SystemError) -> [String] {
    guard let stream = opendir(folder) else { throw SystemError(code: errno) }
    defer { closedir(stream) }
    var names: [String] = []
    while let entry = readdir(stream) {
      let start = UnsafeRawPointer(entry) + (MemoryLayout<dirent>.offset(of: \.d_name) ?? 0)
      let name = String(cString: start.assumingMemoryBound(to: CChar.self))
      if name.utf8.first != UInt8(ascii: ".") { names.append(name) }
    }
    return names.sorted()
  }

  static func resolved(_ path: String) -> String? {
    guard let real = realpath(path, nil) else { return nil }
    defer { free(real) }
    return String(cString: real)
  }

  /// Makes a folder and those above it.
  static func makeFolder(_ path: String) throws(SystemError) {
    for end in path.indices.dropFirst() where path[end] == "/" {
      mkdir(String(path[..<end]), 0o777)
    }
    guard mkdir(path, 0o777) == 0 || errno == EEXIST else { throw SystemError(code: errno) }
    guard try entry(at: path).isFolder else { throw SystemError(code: ENOTDIR) }
  }
}

extension String {
  var pathComponents: [Substring] { utf8.split(separator: UInt8(ascii: "/")).map(Substring.init) }

  /// The last component of a path, less its extension.
  var fileStem: Substring { pathComponents.last?.prefix { $0 != "." } ?? "" }

  var pathExtension: Substring {
    utf8.lastIndex(of: UInt8(ascii: ".")).map { Substring(utf8[$0...].dropFirst()) } ?? ""
  }
}
