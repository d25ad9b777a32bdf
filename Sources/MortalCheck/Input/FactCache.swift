import Foundation
import MortalSystem

/// Stores the facts of each source file in a folder, under the hash of the file's contents.
///
/// An entry has the facts as they lie in memory, so only the executable that wrote it may read it.
/// It begins with a checksum, that executable's stamp and its own name. If any of those is wrong,
/// the entry is a miss.
struct FactCache: Sendable {
  private static let suffix = ".facts"
  /// How long an unused entry is kept, in seconds.
  private static let lifetime = 30 * 24 * 60 * 60

  private let folder: String
  private let stamp: [Int]

  /// Creates a cache whose stamp is the size and the modification time of this executable.
  init(folder: String) throws(SystemError) {
    #if os(Linux)
      // Unlike a path, this link leads to the running file even after that has been replaced.
      let executable = try FileSystem.status(of: "/proc/self/exe")
    #else
      let executable = try FileSystem.status(of: Bundle.main.executablePath ?? "")
    #endif
    let stamp = [executable.size, executable.modified.tv_sec, executable.modified.tv_nsec]
    try self.init(folder: folder, stamp: stamp)
  }

  init(folder: String, stamp: [Int]) throws(SystemError) {
    try FileSystem.makeFolder(folder)
    self.folder = folder
    self.stamp = stamp
  }

  /// A letter for the language, the digest and the suffix, as in `s1f…-9c….facts`.
  static func entryName(for source: Digest, kind: Source.Kind) -> String {
    "\(kind == .swift ? "s" : "c")\(source)\(suffix)"
  }

  private static func isEntryName(_ name: String) -> Bool {
    let digest = name.dropFirst().dropLast(suffix.count)
    return name.hasSuffix(suffix) && digest.contains("-")
      && digest.allSatisfy { $0.isHexDigit || $0 == "-" }
  }

  private func path(of name: String) -> String { folder + "/" + name }

  func facts(named name: String) -> FileFacts? {
    guard let bytes = try? WholeFile.read(path(of: name)) else { return nil }
    var reader = Reader(rest: bytes[...])
    guard let checksum = reader.value(Digest.self), checksum == Digest(of: reader.rest),
      reader.array() == stamp, reader.array() == Array(name.utf8),
      let header = reader.value(FileFacts.Header.self)
    else { return nil }
    return FileFacts(
      header: header, types: reader.array(), properties: reader.array(), functions: reader.array(),
      parameters: reader.array(), typeReferences: reader.array(), instructions: reader.array(),
      arguments: reader.array(), ignoreComments: reader.array(), texts: reader.array(),
      spellings: reader.array())
  }

  func store(_ facts: FileFacts, named name: String) throws(SystemError) {
    var contents = Writer()
    contents.add(array: stamp)
    contents.add(array: Array(name.utf8))
    contents.add(facts.header)
    contents.add(array: facts.types)
    contents.add(array: facts.properties)
    contents.add(array: facts.functions)
    contents.add(array: facts.parameters)
    contents.add(array: facts.typeReferences)
    contents.add(array: facts.instructions)
    contents.add(array: facts.arguments)
    contents.add(array: facts.ignoreComments)
    contents.add(array: facts.texts)
    contents.add(array: facts.spellings)

    var checksum = Writer()
    checksum.add(Digest(of: contents.bytes[...]))
    try Self.writeNewFile(checksum.bytes + contents.bytes, to: path(of: name))
  }

  /// `Data.write` waits for the disk after each file. That is not needed here, and neither is a
  /// lock, since a torn entry fails its checksum.
  private static func writeNewFile(_ bytes: [UInt8], to path: String) throws(SystemError) {
    unlink(path)
    let descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
    // If the entry exists again, another thread or process is storing the same facts.
    if descriptor < 0, errno == EEXIST { return }
    guard descriptor >= 0 else { throw .last }
    defer { close(descriptor) }
    let written = write(descriptor, bytes, bytes.count)
    guard written >= 0 else { throw .last }
    guard written == bytes.count else { throw SystemError(code: ENOSPC) }
  }

  /// Deletes the old entries that this run did not use.
  func prune(keeping used: Set<String>) {
    let cutoff = time(nil) - Self.lifetime
    let names = (try? FileSystem.names(in: folder)) ?? []
    for name in names where !used.contains(name) && Self.isEntryName(name) {
      let entry = path(of: name)
      guard let status = try? FileSystem.status(of: entry), status.kind == .file,
        status.modified.tv_sec < cutoff
      else { continue }
      try? FileManager.default.removeItem(atPath: entry)
    }
  }

  /// Appends values as they lie in memory. An array has its count before its elements.
  private struct Writer {
    var bytes: [UInt8] = []

    mutating func add(_ value: some BitwiseCopyable) {
      withUnsafeBytes(of: value) { bytes += $0 }
    }

    mutating func add(array: [some BitwiseCopyable]) {
      add(array.count)
      array.withUnsafeBytes { bytes += $0 }
    }
  }

  /// Reads what a ``Writer`` wrote, and never reads past the end.
  private struct Reader {
    var rest: ArraySlice<UInt8>

    mutating func value<Value: BitwiseCopyable>(_ type: Value.Type) -> Value? {
      guard rest.count >= MemoryLayout<Value>.size else { return nil }
      defer { rest = rest.dropFirst(MemoryLayout<Value>.size) }
      return rest.withUnsafeBytes { $0.loadUnaligned(as: type) }
    }

    mutating func array<Element: BitwiseCopyable>() -> [Element] {
      let stride = MemoryLayout<Element>.stride
      guard let count = value(Int.self), (0...rest.count / stride).contains(count) else {
        return []
      }
      let bytes = rest.prefix(count * stride)
      rest = rest.dropFirst(bytes.count)
      return Array(unsafeUninitializedCapacity: count) { buffer, initializedCount in
        bytes.withUnsafeBytes { UnsafeMutableRawBufferPointer(buffer).copyMemory(from: $0) }
        initializedCount = count
      }
    }
  }
}
