import MortalSystem

#if !os(Linux)
  import Foundation
#endif

/// Keeps the facts of each file in a folder, under the hash of that file's contents.
///
/// An entry is the facts as they lie in memory, so only the executable that wrote it may read it.
/// It begins with a checksum and that executable's stamp. Any other entry is a miss.
struct FactCache: Sendable {
  private static let suffix = ".facts"
  private static let daysKept = 30

  let folder: String
  private let stamp: [Int]

  init(folder: String) throws(SystemError) {
    #if os(Linux)
      let executable = try FileSystem.entry(at: "/proc/self/exe")
    #else
      let executable = try FileSystem.entry(at: Bundle.main.executablePath ?? "")
    #endif
    try self.init(
      folder: folder,
      stamp: [executable.size, executable.modified.tv_sec, executable.modified.tv_nsec])
  }

  init(folder: String, stamp: [Int]) throws(SystemError) {
    try FileSystem.makeFolder(folder)
    (self.folder, self.stamp) = (folder, stamp)
  }

  static func entryName(for source: [UInt8], kind: Source.Kind) -> String {
    "\(kind == .swift ? "s" : "c")\(Digest(of: source[...]))\(suffix)"
  }

  func facts(named name: String) -> FileFacts? {
    guard let bytes = try? WholeFile.read(folder + "/" + name) else { return nil }
    var reader = Reader(rest: bytes[...])
    guard let checksum = reader.value(Digest.self), checksum == Digest(of: reader.rest),
      reader.array() == stamp, reader.array() == Array(name.utf8),
      let header = reader.value(FileFacts.Header.self)
    else { return nil }
    return FileFacts(
      header: header, types: reader.array(), properties: reader.array(), functions: reader.array(),
      parameters: reader.array(), typeReferences: reader.array(), instructions: reader.array(),
      arguments: reader.array(), silencers: reader.array(), spellings: reader.array())
  }

  /// Nothing is locked or flushed, since a torn entry fails its checksum.
  func store(_ facts: FileFacts, named name: String) throws(SystemError) {
    var bytes: [UInt8] = []
    func add(_ array: [some BitwiseCopyable]) {
      withUnsafeBytes(of: array.count) { bytes += $0 }
      array.withUnsafeBytes { bytes += $0 }
    }
    add(stamp)
    add(Array(name.utf8))
    withUnsafeBytes(of: facts.header) { bytes += $0 }
    add(facts.types)
    add(facts.properties)
    add(facts.functions)
    add(facts.parameters)
    add(facts.typeReferences)
    add(facts.instructions)
    add(facts.arguments)
    add(facts.silencers)
    add(facts.spellings)
    bytes = withUnsafeBytes(of: Digest(of: bytes[...])) { Array($0) } + bytes

    let path = folder + "/" + name
    unlink(path)
    let descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
    // If it exists again, a file with the same contents is being stored.
    if descriptor < 0, errno == EEXIST { return }
    guard descriptor >= 0 else { throw SystemError(code: errno) }
    defer { close(descriptor) }
    let written = write(descriptor, bytes, bytes.count)
    guard written == bytes.count else { throw SystemError(code: written < 0 ? errno : ENOSPC) }
  }

  /// Removes the entries that are old and were not used just now.
  func prune(keeping used: Set<String>) {
    let limit = time(nil) - Self.daysKept * 24 * 60 * 60
    for name in (try? FileSystem.names(in: folder)) ?? [] where !used.contains(name) {
      let (path, key) = (folder + "/" + name, name.dropLast(Self.suffix.count).dropFirst())
      guard name.hasSuffix(Self.suffix), key.contains("-"),
        key.allSatisfy({ $0.isHexDigit || $0 == "-" }),
        let entry = try? FileSystem.entry(at: path), entry.modified.tv_sec < limit
      else { continue }
      unlink(path)
    }
  }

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
      defer { rest = rest.dropFirst(count * stride) }
      return Array(unsafeUninitializedCapacity: count) { buffer, initialized in
        rest.prefix(count * stride).withUnsafeBytes {
          UnsafeMutableRawBufferPointer(buffer).copyMemory(from: $0)
        }
        initialized = count
      }
    }
  }
}
