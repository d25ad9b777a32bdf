import CMortalShim
import MortalSystem

/// One line of a process's memory map.
struct Mapping {
  var range: Range<Address>
  var isReadable: Bool
  var isWritable: Bool
  var isExecutable: Bool
  var isShared: Bool
  var fileOffset: UInt
  /// A file's path, a kernel label such as `[stack]`, or nothing.
  var name: String

  var isFile: Bool { name.utf8.first == UInt8(ascii: "/") }

  /// Whether it is plain memory of the program's own, with no file or device behind it.
  var isAnonymous: Bool {
    let labels = ["[heap]", "[stack]", "[anon", "/dev/zero", "/anon_hugepage"]
    return name.isEmpty || labels.contains(where: name.hasPrefix)
  }

  var isMainStack: Bool { name == "[stack]" }

  /// The mappings of a thread's process, in address order.
  static func all(of thread: pid_t) throws(SystemError) -> [Mapping] {
    try File(path: ProcFS(thread: thread).path("maps")).readAll()
      .split(separator: 10).compactMap(Mapping.init(line:))
  }
}

extension Mapping {
  /// Parses `start-end rwxp offset device inode name`.
  init?(line: ArraySlice<UInt8>) {
    func number(_ digits: ArraySlice<UInt8>) -> UInt? {
      UInt(String(decoding: digits, as: UTF8.self), radix: 16)
    }
    let space = UInt8(ascii: " ")
    let fields = line.split(separator: space, maxSplits: 5)
    guard fields.count >= 5, fields[1].count == 4, let offset = number(fields[2]) else {
      return nil
    }
    let bounds = fields[0].split(separator: UInt8(ascii: "-")).compactMap(number)
    guard bounds.count == 2, bounds[0] < bounds[1] else { return nil }
    let granted = zip(fields[1], "rwxs".utf8).map { $0 == $1 }
    self.init(
      range: bounds[0]..<bounds[1], isReadable: granted[0], isWritable: granted[1],
      isExecutable: granted[2], isShared: granted[3], fileOffset: offset,
      name: String(decoding: fields.dropFirst(5).first?.drop { $0 == space } ?? [], as: UTF8.self))
  }
}
