import MortalProcess

/// The size of a type whose layout only the compiler knew: a C struct, or a packed enum.
struct FixedLayoutRecord {
  var size: Int
  var alignment: Int
  var spareValueCount: Int
}

/// One image's reflection sections, each indexed when it is first needed.
final class SectionIndex {
  var descriptorsByName: [String: [Address]]?
  var fixedLayouts: [Declaration: FixedLayoutRecord]?
  var spareBits: [Declaration: [UInt8]]?
  var associatedTypes: [Declaration: [Address]]?
}

extension Reflection {
  /// Every declaration with a qualified name, in the first image that has one.
  func declarations(named path: [String]) -> [Declaration] {
    guard let module = path.first, let simpleName = path.last else { return [] }
    let name = path.joined(separator: ".")
    let likely = module == "Swift" ? "libswiftCore.so" : "lib\(module).so"
    for image in swiftImages(first: { $0.name == likely }) {
      let found = (descriptorsByName(in: image)[simpleName] ?? []).compactMap(declaration(at:))
        .filter { $0.qualifiedName == name }
      if !found.isEmpty { return found }
    }
    return []
  }

  /// The descriptors of an image's types and protocols, by their own names.
  func descriptorsByName(in image: LoadedImage) -> [String: [Address]] {
    cached(\.descriptorsByName, in: image) { index in
      for section in ["swift5_type_metadata", "swift5_type_metadata_2", "swift5_protocols"] {
        forEachRecord(in: section, of: image) { record in
          if let descriptor = memory.indirectable(at: record),
            let name = memory.relativeString(at: descriptor.offset(by: 8)),
            index[name]?.contains(descriptor) != true
          {
            index[name, default: []].append(descriptor)
          }
          return 4
        }
      }
    }
  }

  func fixedLayout(of declaration: Declaration) -> FixedLayoutRecord? {
    images(declaring: declaration).lazy.compactMap { [self] image in
      cached(\.fixedLayouts, in: image) { index in
        forEachRecord(in: "swift5_builtin", of: image) { record in
          if let owner = type(namedAt: record)?.declaration,
            let size = memory.integer(UInt32.self, at: record, plus: 4),
            let alignment = memory.integer(UInt16.self, at: record, plus: 8),
            let spare = memory.integer(UInt32.self, at: record, plus: 16)
          {
            index[owner] = .init(size: size, alignment: alignment, spareValueCount: spare)
          }
          return 20
        }
      }[declaration]
    }.first
  }

  /// The bits that no payload of an enum uses, a byte at a time; empty if the compiler found none.
  func spareBits(of declaration: Declaration) -> [UInt8]? {
    images(declaring: declaration).lazy.compactMap { [self] image in
      cached(\.spareBits, in: image) { index in
        forEachRecord(in: "swift5_mpenum", of: image) { record in
          guard let words = memory.integer(UInt16.self, at: record, plus: 6) else { return nil }
          if let owner = type(namedAt: record)?.declaration { index[owner] = spareBits(at: record) }
          return 4 + 4 * words
        }
      }[declaration]
    }.first
  }

  /// The type that a declaration gave to an associated type, in terms of its generic parameters.
  func associatedType(named name: String, of declaration: Declaration) -> TypeRef? {
    let home = declaration.descriptor ?? 0
    for image in swiftImages(first: { $0.range.contains(home) }) {
      let entries = cached(\.associatedTypes, in: image) { index in
        forEachRecord(in: "swift5_assocty", of: image) { record in
          guard let count = memory.integer(UInt32.self, at: record, plus: 8), count < 1024 else {
            return nil
          }
          if let owner = type(namedAt: record)?.declaration {
            index[owner, default: []] += (0..<count).map { record.offset(by: 16 + 8 * $0) }
          }
          return 16 + 8 * count
        }
      }
      let witnesses = (entries[declaration] ?? []).filter { memory.relativeString(at: $0) == name }
        .compactMap { type(namedAt: $0.offset(by: 4)) }
      if !witnesses.isEmpty { return Set(witnesses).count == 1 ? witnesses[0] : nil }
    }
    return nil
  }

  private func spareBits(at record: Address) -> [UInt8]? {
    guard let flags = memory.integer(UInt16.self, at: record, plus: 4) else { return nil }
    guard flags & 1 != 0 else { return [] }
    guard let count = memory.integer(UInt16.self, at: record, plus: 8),
      let skipped = memory.integer(UInt16.self, at: record, plus: 10),
      let mask = memory.bytes(at: record.offset(by: 12), count: count)
    else { return nil }
    return Array(repeating: 0, count: skipped) + mask
  }

  private func swiftImages(first isLikely: (LoadedImage) -> Bool) -> [LoadedImage] {
    (images.filter(isLikely) + images.filter { !isLikely($0) }).filter(\.isSwift)
  }

  /// A Swift type is described where it is declared, and a C type wherever it is used.
  private func images(declaring declaration: Declaration) -> [LoadedImage] {
    images.filter { image in declaration.descriptor.map(image.range.contains) ?? image.isSwift }
  }

  private func cached<Key, Value>(
    _ path: ReferenceWritableKeyPath<SectionIndex, [Key: Value]?>, in image: LoadedImage,
    build: (inout [Key: Value]) -> Void
  ) -> [Key: Value] {
    let sections = sectionIndexes[image.range.lowerBound] ?? SectionIndex()
    sectionIndexes[image.range.lowerBound] = sections
    if let known = sections[keyPath: path] { return known }
    var index: [Key: Value] = [:]
    build(&index)
    sections[keyPath: path] = index
    return index
  }

  /// Calls `read` at each record of a section. It returns the record's size, or `nil` to stop.
  private func forEachRecord(in name: String, of image: LoadedImage, read: (Address) -> Int?) {
    guard let section = image.section(named: name) else { return }
    var record = section.lowerBound
    while section.contains(record), let size = read(record) { record = record.offset(by: size) }
  }
}
