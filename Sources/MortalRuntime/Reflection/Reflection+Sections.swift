import MortalImage

/// The size of a type whose layout only the compiler knew: a C struct, or a packed enum.
struct FixedLayoutRecord {
  var size: Int
  var alignment: Int
  var extraInhabitantCount: Int
}

/// One image's reflection sections, each indexed when it is first needed.
final class SectionIndex {
  var descriptorsByName: [String: [Address]]?
  var fixedLayouts: [Declaration: FixedLayoutRecord]?
  var spareBits: [Declaration: [UInt8]]?
  var associatedTypes: [Declaration: [Address]]?
  var wrappedTypes: Set<Declaration>?
}

// MARK: Questions

extension Reflection {
  /// Every declaration with a qualified name, in the first image that has one.
  func declarations(named path: [String]) -> [Declaration] {
    guard let module = path.first, let simpleName = path.last else { return [] }
    let name = path.joined(separator: ".")
    let likely = LibraryName.ofModule(module)
    for image in swiftImages(first: { $0.name == likely }) {
      let namesakes = descriptorsByName(in: image)[simpleName] ?? []
      let found = namesakes.compactMap(declaration(at:)).filter { $0.qualifiedName == name }
      if !found.isEmpty { return found }
    }
    return []
  }

  /// The descriptors of an image's types and protocols, by their own names.
  func descriptorsByName(in image: LoadedImage) -> [String: [Address]] {
    cached(\.descriptorsByName, in: image, build: indexDescriptors)
  }

  func fixedLayout(of declaration: Declaration) -> FixedLayoutRecord? {
    for image in images(describing: declaration) {
      let index = cached(\.fixedLayouts, in: image, build: indexFixedLayouts)
      if let record = index[declaration] { return record }
    }
    return nil
  }

  /// The bits that no payload of an enum uses, a byte at a time; empty if the compiler found none.
  func spareBits(of declaration: Declaration) -> [UInt8]? {
    for image in images(describing: declaration) {
      let index = cached(\.spareBits, in: image, build: indexSpareBits)
      if let mask = index[declaration] { return mask }
    }
    return nil
  }

  /// The type that a declaration gave to an associated type, in terms of its generic parameters.
  func associatedType(named name: String, of declaration: Declaration) -> TypeRef? {
    let home = declaration.descriptor ?? 0
    for image in swiftImages(first: { $0.range.contains(home) }) {
      let index = cached(\.associatedTypes, in: image, build: indexAssociatedTypes)
      let records = (index[declaration] ?? []).filter { memory.relativeString(at: $0) == name }
      let types = records.compactMap {
        type(namedAt: $0.offset(by: MetadataLayout.AssociatedTypes.type))
      }
      // Two protocols may each have an associated type of that name.
      if !types.isEmpty { return Set(types).count == 1 ? types[0] : nil }
    }
    return nil
  }

  /// Whether some struct outside the toolchain stores nothing but one value of a type.
  package func hasWrapper(around declaration: Declaration) -> Bool {
    images.filter { $0.isSwift && !$0.isToolchain }.contains { image in
      cached(\.wrappedTypes, in: image, build: indexWrappedTypes).contains(declaration)
    }
  }

  /// Whether an executable starts at a type marked `@main`, and so has no top-level code.
  package func hasMainType(_ executable: LoadedImage) -> Bool {
    typealias Entry = MetadataLayout.EntryPoint
    guard let entry = executable.section(named: Entry.section)?.lowerBound else { return false }
    return memory.load(UInt32.self, at: entry.offset(by: Entry.flags)) == Entry.hasMainType
  }

  private func swiftImages(first isLikely: (LoadedImage) -> Bool) -> [LoadedImage] {
    (images.filter(isLikely) + images.filter { !isLikely($0) }).filter(\.isSwift)
  }

  /// A Swift type is described where it is declared, and a C type wherever it is used.
  private func images(describing declaration: Declaration) -> [LoadedImage] {
    images.filter { image in declaration.descriptor.map(image.range.contains) ?? image.isSwift }
  }

  private func cached<Index>(
    _ path: ReferenceWritableKeyPath<SectionIndex, Index?>, in image: LoadedImage,
    build: (LoadedImage) -> Index
  ) -> Index {
    let sections = sectionIndexes[image.range.lowerBound] ?? SectionIndex()
    sectionIndexes[image.range.lowerBound] = sections
    if let known = sections[keyPath: path] { return known }
    let index = build(image)
    sections[keyPath: path] = index
    return index
  }
}

// MARK: Indexing

extension Reflection {
  private func indexDescriptors(in image: LoadedImage) -> [String: [Address]] {
    var index: [String: [Address]] = [:]
    for section in MetadataLayout.descriptorSections {
      for record in records(in: section, of: image, size: { _ in MemoryLayout<Int32>.size }) {
        guard let descriptor = memory.indirectable(at: record),
          let name = memory.relativeString(
            at: descriptor.offset(by: MetadataLayout.Descriptor.name)),
          index[name]?.contains(descriptor) != true
        else { continue }
        index[name, default: []].append(descriptor)
      }
    }
    return index
  }

  private func indexWrappedTypes(in image: LoadedImage) -> Set<Declaration> {
    let descriptors = descriptorsByName(in: image).values.joined()
    let structs = descriptors.filter(isStructWithOneField).compactMap(declaration(at:))
    let types = structs.filter { !$0.isToolchain }.compactMap { fields(of: $0)?.first?.type }
    return Set(
      types.compactMap { $0.isOptional ? $0.arguments.first?.declaration : $0.declaration })
  }

  private func indexFixedLayouts(in image: LoadedImage) -> [Declaration: FixedLayoutRecord] {
    typealias Layout = MetadataLayout.FixedLayout
    var index: [Declaration: FixedLayoutRecord] = [:]
    for record in records(in: Layout.section, of: image, size: { _ in Layout.size }) {
      guard let owner = type(namedAt: record)?.declaration,
        let size = memory.integer(UInt32.self, at: record, plus: Layout.valueSize),
        let alignment = memory.integer(UInt16.self, at: record, plus: Layout.alignment),
        let extra = memory.integer(UInt32.self, at: record, plus: Layout.extraInhabitantCount)
      else { continue }
      index[owner] = FixedLayoutRecord(
        size: size, alignment: alignment, extraInhabitantCount: extra)
    }
    return index
  }

  private func indexSpareBits(in image: LoadedImage) -> [Declaration: [UInt8]] {
    typealias Layout = MetadataLayout.PackedEnum
    let records = records(in: Layout.section, of: image) { record in
      memory.integer(UInt16.self, at: record, plus: Layout.length).map { 4 + 4 * $0 }
    }
    var index: [Declaration: [UInt8]] = [:]
    for record in records {
      if let owner = type(namedAt: record)?.declaration { index[owner] = spareBits(at: record) }
    }
    return index
  }

  private func spareBits(at record: Address) -> [UInt8]? {
    typealias Layout = MetadataLayout.PackedEnum
    guard let flags = memory.integer(UInt16.self, at: record, plus: Layout.flags) else {
      return nil
    }
    guard flags & Layout.usesSpareBits != 0 else { return [] }
    guard let count = memory.integer(UInt16.self, at: record, plus: Layout.maskSize),
      let skipped = memory.integer(UInt16.self, at: record, plus: Layout.maskOffset),
      let mask = memory.bytes(at: record.offset(by: Layout.mask), count: count)
    else { return nil }
    return Array(repeating: 0, count: skipped) + mask
  }

  private func indexAssociatedTypes(in image: LoadedImage) -> [Declaration: [Address]] {
    typealias Layout = MetadataLayout.AssociatedTypes
    func size(of conformance: Address) -> Int? {
      guard let count = memory.integer(UInt32.self, at: conformance, plus: Layout.count),
        count < MetadataLayout.longestList
      else { return nil }
      return Layout.size + Layout.recordSize * count
    }
    var index: [Declaration: [Address]] = [:]
    for conformance in records(in: Layout.section, of: image, size: size) {
      guard let owner = type(namedAt: conformance)?.declaration, let end = size(of: conformance)
      else { continue }
      let offsets = stride(from: Layout.size, to: end, by: Layout.recordSize)
      index[owner, default: []] += offsets.map(conformance.offset(by:))
    }
    return index
  }

  /// The addresses of a section's records, up to the first whose size cannot be read.
  private func records(in name: String, of image: LoadedImage, size: (Address) -> Int?) -> [Address]
  {
    guard let section = image.section(named: name) else { return [] }
    var records: [Address] = []
    var next = section.lowerBound
    while section.contains(next), memory.bytes(from: next) != nil, let size = size(next) {
      records.append(next)
      next = next.offset(by: size)
    }
    return records
  }
}
