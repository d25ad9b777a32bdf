/// One line of a process's memory map.
package struct Mapping: Sendable {
  package let range: Range<Address>
  package let isReadable: Bool
  package let isWritable: Bool
  package let isExecutable: Bool
  package let isShared: Bool
  package let fileOffset: UInt
  /// A file's path, a kernel label such as `[stack]`, or nothing.
  package let name: String

  package init(
    range: Range<Address>, isReadable: Bool, isWritable: Bool, isExecutable: Bool, isShared: Bool,
    fileOffset: UInt, name: String
  ) {
    self.range = range
    self.isReadable = isReadable
    self.isWritable = isWritable
    self.isExecutable = isExecutable
    self.isShared = isShared
    self.fileOffset = fileOffset
    self.name = name
  }

  package var isFile: Bool { name.utf8.first == UInt8(ascii: "/") }

  /// Whether it is plain memory of the program's own, with no file or device behind it.
  package var isAnonymous: Bool {
    let labels = ["[heap]", "[stack]", "[anon", "/dev/zero", "/anon_hugepage"]
    return name.isEmpty || labels.contains(where: name.hasPrefix)
  }

  package var isMainStack: Bool { name == "[stack]" }
}
