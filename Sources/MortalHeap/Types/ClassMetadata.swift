import MortalProcess

/// The runtime's record of one class, with its generic arguments filled in.
struct ClassMetadata {
  /// Where the record has the address of the class's descriptor.
  static let descriptor = 40

  let address: Address
  let declaration: Declaration
  let instanceSize: Int
  let genericArguments: Address
  /// Where the properties that this class adds lie in an instance.
  let fieldOffsets: [Int]

  private let superclass: Address

  /// Fails unless `address` holds a believable class record.
  init?(at address: Address, in reflection: Reflection) {
    let memory = reflection.memory
    guard reflection.kind(ofMetadata: address) == .class,
      let size = memory.integer(UInt32.self, at: address, plus: 24), size >= ObjectHeader.size,
      let descriptor = memory.word(at: address.offset(by: Self.descriptor)),
      let declaration = reflection.declaration(at: descriptor), declaration.kind == .class,
      let numbers = memory.bytes(at: descriptor, count: 44)
    else { return nil }
    func number(_ offset: Int) -> Int { Int(numbers.value(UInt32.self, at: offset) ?? 0) }

    // Below a resilient superclass, the runtime decides where this class's own members begin.
    let ownMembers: Int
    let vectorBase: Int
    if number(0) & 1 << 29 != 0 {
      guard let bounds = memory.relative(at: descriptor.offset(by: 24)),
        let start = memory.integer(Int32.self, at: bounds)
      else { return nil }
      (ownMembers, vectorBase) = (start, start)
    } else {
      (ownMembers, vectorBase) = (8 * (number(28) - number(32)), 0)
    }
    let vector = address.offset(by: vectorBase + 8 * number(40))
    guard number(36) < 1 << 17, let offsets = memory.bytes(at: vector, count: 8 * number(36)) else {
      return nil
    }
    self.address = address
    self.declaration = declaration
    instanceSize = size
    genericArguments = address.offset(by: ownMembers)
    fieldOffsets = (0..<number(36)).map { Int(min(offsets.word(at: 8 * $0), UInt(size))) }
    superclass = memory.word(at: address.offset(by: 8)) ?? 0
  }

  /// This class and then its superclasses, as far as they can be read.
  func lineage(in reflection: Reflection) -> [ClassMetadata] {
    Array(sequence(first: self) { ClassMetadata(at: $0.superclass, in: reflection) }.prefix(256))
  }
}
