import MortalProcess

/// Finds what a small x86-64 function calls.
///
/// It does not decode instructions. It tries a few patterns at every byte, and believes a match
/// only if that leads to the very start of a function.
struct MachineCode {
  private static let makeFrame: [UInt8] = [0x55, 0x48, 0x89, 0xe5]
  private static let dropFrame: UInt8 = 0x5d

  private let start: Address
  private let bytes: UnsafeRawBufferPointer
  private let reflection: Reflection

  init(_ range: Range<Address>, in reflection: Reflection) {
    start = range.lowerBound
    bytes = (reflection.memory.bytes(from: start) ?? .init(start: nil, count: 0))
      .slice(0, min(range.count, 1024))
    self.reflection = reflection
  }

  /// The functions that it calls or jumps to by address, directly or through a nameless stub.
  var callees: [Symbol] {
    targets.flatMap { target in
      let named = reflection.symbols.symbols(at: target)
      return named.isEmpty ? callee(ofStubAt: target) : named
    }
  }

  private var targets: [Address] {
    bytes.indices.filter { bytes[$0] == 0xe8 || bytes[$0] == 0xe9 }.compactMap { index in
      bytes.value(Int32.self, at: index + 1).map { start.offset(by: index + 5 + Int($0)) }
    }
  }

  private func callee(ofStubAt address: Address) -> [Symbol] {
    guard let stub = reflection.memory.bytes(at: address, count: ClosureCode.stubSize),
      stub.starts(with: Self.makeFrame), stub.contains(Self.dropFrame)
    else { return [] }
    return MachineCode(address..<address.offset(by: stub.count), in: reflection).targets.lazy
      .map(reflection.symbols.symbols(at:)).first { !$0.isEmpty } ?? []
  }

  /// The entries of a class's table of methods that it loads or calls.
  func methods(ofClass metadata: Address) -> [Symbol] {
    guard ClassMetadata(at: metadata, in: reflection) != nil else { return [] }
    let firstMethod = 56
    return bytes.indices.dropLast(2).flatMap { index -> [Symbol] in
      guard bytes[index] == 0x8b || bytes[index] == 0xff else { return [] }
      // The next byte says whether a one-byte or a four-byte displacement follows.
      let displacement: Int? =
        switch bytes[index + 1] >> 6 {
        case 1: Int(Int8(bitPattern: bytes[index + 2]))
        case 2: bytes.value(Int32.self, at: index + 2).map(Int.init)
        default: nil
        }
      guard let displacement, displacement >= firstMethod, displacement % 8 == 0,
        let method = reflection.memory.word(at: metadata.offset(by: displacement))
      else { return [] }
      return reflection.symbols.symbols(at: method)
    }
  }
}
