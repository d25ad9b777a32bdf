import MortalImage
import MortalSystem

/// The runtime's record of one class, with its generic arguments filled in.
package struct ClassMetadata {
  private typealias Layout = MetadataLayout.Class
  private typealias Descriptor = MetadataLayout.ClassDescriptor

  /// Junk may make a class its own superclass.
  private static let longestLineage = 256

  package let address: Address
  package let declaration: Declaration
  package let instanceSize: Int
  /// Where the properties that this class adds lie in an instance.
  package let fieldOffsets: [Int]
  let genericArguments: Address

  private let superclass: Address

  /// Fails unless `address` holds a believable class record.
  package init?(at address: Address, in reflection: Reflection) {
    let memory = reflection.memory
    guard let descriptor = Self.descriptor(ofClass: address, in: reflection),
      let size = memory.integer(UInt32.self, at: address, plus: Layout.instanceSize),
      size >= ObjectHeader.size,
      let declaration = reflection.declaration(at: descriptor), declaration.kind == .class,
      let fields = memory.bytes(at: descriptor, count: Descriptor.size)
    else { return nil }
    func number(at offset: Int) -> Int { Int(fields.value(UInt32.self, at: offset) ?? 0) }

    // A class's own members follow those of its superclasses, and begin with its generic arguments.
    var ownMembers =
      8 * (number(at: Descriptor.positiveSize) - number(at: Descriptor.immediateMemberCount))
    var vectorOffset = 8 * number(at: Descriptor.fieldOffsetVector)
    if fields.loadUnaligned(as: UInt32.self) & MetadataLayout.Descriptor.Flag.hasResilientSuperclass
      != 0
    {
      // Then only the runtime knows where they begin, and the vector's offset counts from there.
      guard let bounds = memory.relative(at: descriptor.offset(by: Descriptor.resilientBounds)),
        let start = memory.integer(Int32.self, at: bounds)
      else { return nil }
      ownMembers = start
      vectorOffset += start
    }
    let fieldCount = number(at: Descriptor.fieldCount)
    guard fieldCount < MetadataLayout.mostFields,
      let vector = memory.bytes(at: address.offset(by: vectorOffset), count: 8 * fieldCount)
    else { return nil }

    self.address = address
    self.declaration = declaration
    instanceSize = size
    genericArguments = address.offset(by: ownMembers)
    fieldOffsets = (0..<fieldCount).map { Int(min(vector.word(at: 8 * $0), UInt(size))) }
    superclass = memory.word(at: address.offset(by: Layout.superclass)) ?? 0
  }

  /// Where a class's record says that its descriptor is, whether or not that can be read.
  package static func descriptor(ofClass metadata: Address, in reflection: Reflection) -> Address? {
    guard reflection.kind(ofMetadata: metadata) == .class else { return nil }
    return reflection.memory.word(at: metadata.offset(by: Layout.descriptor))
  }

  /// This class and then its superclasses, as far as they can be read.
  package func lineage(in reflection: Reflection) -> [ClassMetadata] {
    let all = sequence(first: self) { ClassMetadata(at: $0.superclass, in: reflection) }
    return Array(all.prefix(Self.longestLineage))
  }

  /// The function that frees an instance. Its line is the only one that the class itself has.
  package func destructor(in memory: FrozenMemory) -> Address? {
    memory.word(at: address.offset(by: Layout.destructor))
  }

  /// The word at an offset in the record, if a method could lie there.
  package func method(at offset: Int, in memory: FrozenMemory) -> Address? {
    guard offset >= Layout.firstMember, offset % 8 == 0 else { return nil }
    return memory.word(at: address.offset(by: offset))
  }
}
