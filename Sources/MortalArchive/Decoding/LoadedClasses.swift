import SwiftShims

/// The archivable classes of the running program, which is how a subclass is found by its name.
enum LoadedClasses {
  static func archivable(named name: String) -> [AnyClass] {
    // Only `Module.Class` is looked up, since any other text would be parsed as a mangled type.
    let words = name.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false)
    let isPlain =
      words.count == 2
      && name.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "._".contains($0)) }
    let named: AnyClass? =
      isPlain && name.first?.isNumber == false ? _typeByName(name) as? AnyClass : nil
    return (all + (named.map { [$0] } ?? [])).filter { $0 is any _ArchivableClass.Type }
  }

  #if os(Linux)
    /// Every class that is not generic, in the images that were loaded at the first call.
    private static let all: [AnyClass] = {
      var records: [UnsafeRawBufferPointer] = []
      withUnsafeMutablePointer(to: &records) {
        enumerateMetadataSections(
          { sections, context in
            let range = sections.load(as: MetadataSections.self).swift5_type_metadata
            context.assumingMemoryBound(to: [UnsafeRawBufferPointer].self).pointee.append(
              UnsafeRawBufferPointer(
                start: UnsafeRawPointer(bitPattern: range.start), count: Int(range.length)))
            return true
          }, $0)
      }
      return records.flatMap { section in
        stride(from: 0, to: section.count - 3, by: 4).compactMap { offset in
          section.baseAddress.flatMap { classOfRecord($0 + offset) }
        }
      }
    }()

    /// A record is the offset of a type's descriptor, or with its low bit set, of a pointer to it.
    private static func classOfRecord(_ record: UnsafeRawPointer) -> AnyClass? {
      let offset = Int(record.load(as: Int32.self))
      let target = record + (offset & ~3)
      guard offset != 0, offset & 2 == 0,
        let descriptor = offset & 1 == 0 ? target : target.load(as: UnsafeRawPointer?.self)
      else { return nil }
      let (kindAndIsGeneric, classKind): (UInt32, UInt32) = (0x9f, 16)
      let accessorOffset = Int(descriptor.load(fromByteOffset: 12, as: Int32.self))
      guard descriptor.load(as: UInt32.self) & kindAndIsGeneric == classKind, accessorOffset != 0
      else { return nil }
      typealias Accessor = @convention(c) (_ request: Int) -> UnsafeRawPointer
      let metadata = unsafeBitCast(descriptor + 12 + accessorOffset, to: Accessor.self)(0)
      return unsafeBitCast(metadata, to: Any.Type.self) as? AnyClass
    }
  #else
    private static let all: [AnyClass] = []
  #endif
}

#if os(Linux)
  @_silgen_name("swift_enumerateAllMetadataSections")
  private func enumerateMetadataSections(
    _ body: @convention(c) (UnsafeRawPointer, UnsafeMutableRawPointer) -> Bool,
    _ context: UnsafeMutableRawPointer)
#endif
