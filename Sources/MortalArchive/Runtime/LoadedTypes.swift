import MortalFiles
import SwiftShims

/// The types of the running program, which is how a subclass is found by its name.
///
/// Only Linux lists them here, and no list has the generic ones.
enum LoadedTypes {
  /// Every class in the images that were loaded at the first use.
  static let classes: [AnyClass] = descriptors(ofKind: Descriptor.classKind).compactMap {
    $0.type as? AnyClass
  }

  /// Every enum that is called `CodingKeys`, whether written or made by the compiler.
  static let codingKeys: [any CodingKey.Type] = descriptors(ofKind: Descriptor.enumKind)
    .filter { strcmp($0.name, "CodingKeys") == 0 }.compactMap { $0.type as? any CodingKey.Type }

  /// The class `Module.Class`. Any other text is refused, since it would be parsed as a mangled type.
  static func topLevelClass(named name: String) -> AnyClass? {
    let words = name.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
    let isPlain = name.allSatisfy {
      $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "." || $0 == "_")
    }
    guard words.count == 2, isPlain, name.first?.isNumber == false else { return nil }
    return _typeByName(name) as? AnyClass
  }

  /// The cases of an enum that has no associated values, with their names.
  static func cases<Enum>(of type: Enum.Type) -> [(name: String, value: Enum)] {
    // The second word of an enum's metadata points at its descriptor.
    let metadata = unsafeBitCast(type, to: UnsafePointer<UnsafeRawPointer>.self)
    let count = Descriptor(address: metadata[1]).plainCaseCount ?? 0
    return (0..<count).compactMap { number in
      // Such a value is the number of its case, in as few bytes as that takes.
      let value = withUnsafeBytes(of: number.littleEndian) { $0.load(as: Enum.self) }
      return caseName(value).map { (String(cString: $0), value) }
    }
  }

  /// A nominal type descriptor. The offsets are those of the ABI, which is stable since Swift 5.
  private struct Descriptor {
    static let classKind: UInt32 = 16
    static let enumKind: UInt32 = 18

    let address: UnsafeRawPointer

    /// The low five bits of the flags, with the bit that marks a generic type.
    var kindIfNotGeneric: UInt32 { address.load(as: UInt32.self) & 0x9f }

    var name: UnsafePointer<CChar> {
      (address + 8 + Int(address.load(fromByteOffset: 8, as: Int32.self)))
        .assumingMemoryBound(to: CChar.self)
    }

    var type: Any.Type? {
      typealias Accessor = @convention(c) (_ request: Int) -> UnsafeRawPointer
      let distance = Int(address.load(fromByteOffset: 12, as: Int32.self))
      guard distance != 0 else { return nil }
      let metadata = unsafeBitCast(address + 12 + distance, to: Accessor.self)(0)
      return unsafeBitCast(metadata, to: Any.Type.self)
    }

    /// How many cases an enum has, or `nil` if one has associated values.
    var plainCaseCount: Int? {
      let payloadCaseCount = address.load(fromByteOffset: 20, as: UInt32.self) & 0xff_ffff
      return payloadCaseCount == 0 ? Int(address.load(fromByteOffset: 24, as: UInt32.self)) : nil
    }
  }

  #if os(Linux)
    private static func descriptors(ofKind kind: UInt32) -> [Descriptor] {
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
      let all = sections.flatMap { section in
        stride(from: 0, to: section.count - 3, by: 4).compactMap { offset in
          section.baseAddress.flatMap { descriptor(ofRecord: $0 + offset) }
        }
      }
      return all.filter { $0.kindIfNotGeneric == kind }
    }

    /// A record is the offset of a type's descriptor, or with its low bit set, of a pointer to it.
    private static func descriptor(ofRecord record: UnsafeRawPointer) -> Descriptor? {
      let offset = Int(record.load(as: Int32.self))
      guard offset != 0, offset & 2 == 0 else { return nil }
      let target = record + (offset & ~3)
      let address = offset & 1 == 0 ? target : target.load(as: UnsafeRawPointer?.self)
      return address.map(Descriptor.init)
    }
  #else
    private static func descriptors(ofKind kind: UInt32) -> [Descriptor] { [] }
  #endif
}

@_silgen_name("swift_EnumCaseName")
private func caseName<Enum>(_ value: Enum) -> UnsafePointer<CChar>?

#if os(Linux)
  @_silgen_name("swift_enumerateAllMetadataSections")
  private func enumerateMetadataSections(
    _ body: @convention(c) (UnsafeRawPointer, UnsafeMutableRawPointer) -> Bool,
    _ context: UnsafeMutableRawPointer)
#endif
