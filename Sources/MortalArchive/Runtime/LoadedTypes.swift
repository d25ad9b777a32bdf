import SwiftShims

/// The types of the running program, which is how a subclass is found by its name.
///
/// Only Linux lists them here.
enum LoadedTypes {
  /// Every class that is not generic, in the images that were loaded at the first use.
  static let classes: [AnyClass] = descriptors().filter { $0.kind == .class }.compactMap {
    $0.type as? AnyClass
  }

  /// The class `Module.Class`. Any other text is refused, since it would be parsed as a mangled type.
  static func topLevelClass(named name: String) -> AnyClass? {
    let words = name.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
    let isPlain = name.allSatisfy {
      $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "." || $0 == "_")
    }
    guard words.count == 2, isPlain, name.first?.isNumber == false else { return nil }
    return _typeByName(name) as? AnyClass
  }

  #if os(Linux)
    static func descriptors() -> [TypeDescriptor] {
      var sections: [UnsafeRawBufferPointer] = []
      withUnsafeMutablePointer(to: &sections) {
        enumerateMetadataSections(
          { image, context in
            let range = image.load(as: MetadataSections.self).swift5_type_metadata
            context.assumingMemoryBound(to: [UnsafeRawBufferPointer].self).pointee.append(
              UnsafeRawBufferPointer(
                start: UnsafeRawPointer(bitPattern: range.start), count: Int(range.length)))
            return true
          }, $0)
      }
      return sections.flatMap { section in
        stride(from: 0, to: section.count - 3, by: 4).compactMap { offset in
          section.baseAddress.flatMap { descriptor(ofRecord: $0 + offset) }
        }
      }
    }

    /// A record is the offset of a type's descriptor, or with its low bit set, of a pointer to it.
    private static func descriptor(ofRecord record: UnsafeRawPointer) -> TypeDescriptor? {
      let offset = Int(record.load(as: Int32.self))
      guard offset != 0, offset & 2 == 0 else { return nil }
      let target = record + (offset & ~3)
      let address = offset & 1 == 0 ? target : target.load(as: UnsafeRawPointer?.self)
      return address.map(TypeDescriptor.init(address:))
    }
  #else
    static func descriptors() -> [TypeDescriptor] { [] }
  #endif
}

#if os(Linux)
  @_silgen_name("swift_enumerateAllMetadataSections")
  private func enumerateMetadataSections(
    _ body: @convention(c) (UnsafeRawPointer, UnsafeMutableRawPointer) -> Bool,
    _ context: UnsafeMutableRawPointer)
#endif
