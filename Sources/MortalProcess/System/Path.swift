import CMortalShim

/// Operations on file paths.
package enum Path {
  package static var currentDirectory: String? { resolved(".") }

  package static func name(of path: String) -> String {
    String(path.split(separator: "/").last ?? "")
  }

  static func directory(of path: String) -> String {
    String(path[..<(path.lastIndex(of: "/") ?? path.startIndex)])
  }

  static func isExecutable(_ path: String) -> Bool { access(path, X_OK) == 0 }

  /// The absolute path with no symbolic links, if the file exists.
  package static func resolved(_ path: String) -> String? {
    guard let result = realpath(path, nil) else { return nil }
    defer { free(result) }
    return String(cString: result)
  }

  /// Whether two paths name one file, which need not exist yet.
  package static func isSame(_ first: String?, _ second: String) -> Bool {
    func canonical(_ path: String) -> String {
      let folder = path.contains("/") ? directory(of: path) + "/" : "."
      return resolved(path) ?? resolved(folder).map { $0 + "/" + name(of: path) } ?? path
    }
    return first.map(canonical) == canonical(second)
  }

  static func target(ofLink path: String) -> String? {
    var bytes = [UInt8](repeating: 0, count: 4200)
    let count = readlink(path, &bytes, bytes.count)
    return count > 0 ? String(decoding: bytes[..<count], as: UTF8.self) : nil
  }

  /// Where a shell would find `program`.
  static func find(program: String) -> String? {
    (Environment["PATH"] ?? "").split(separator: ":").lazy
      .map { "\($0)/\(program)" }.first(where: isExecutable)
  }
}
