import MortalImage
import MortalRuntime
import MortalSystem

/// Finds what a small function calls.
///
/// The processor's patterns also match data, so a match is believed only if it leads to the very
/// start of a function.
struct MachineCode {
  /// A function no longer than this does nothing but call another.
  static let stubSize = 32
  /// A forwarder or a method reference makes its call within this many bytes.
  private static let longestRead = 1024

  let reflection: Reflection
  let instructions: any InstructionPatterns

  /// The functions that one calls or jumps to by address, directly or through a nameless stub.
  func callees(of function: Symbol) -> [Symbol] {
    let targets = instructions.branchTargets(in: bytes(of: function), at: function.range.lowerBound)
    return targets.flatMap { target in
      let named = reflection.symbols.symbols(at: target)
      return named.isEmpty ? callee(ofStubAt: target) : named
    }
  }

  /// The entries of a class's table of methods that a function loads or calls.
  func methods(ofClass metadata: Address, usedBy function: Symbol) -> [Symbol] {
    guard let record = ClassMetadata(at: metadata, in: reflection) else { return [] }
    let offsets = instructions.loadOffsets(in: bytes(of: function))
    let methods = offsets.compactMap { record.method(at: $0, in: reflection.memory) }
    return methods.flatMap(reflection.symbols.symbols(at:))
  }

  private func callee(ofStubAt address: Address) -> [Symbol] {
    guard let stub = reflection.memory.bytes(at: address, count: Self.stubSize),
      instructions.isStub(stub)
    else { return [] }
    let targets = instructions.branchTargets(in: stub, at: address)
    return targets.lazy.map(reflection.symbols.symbols(at:)).first { !$0.isEmpty } ?? []
  }

  private func bytes(of function: Symbol) -> UnsafeRawBufferPointer {
    let rest = reflection.memory.bytes(from: function.range.lowerBound) ?? .empty
    return rest.slice(0, min(function.range.count, Self.longestRead))
  }
}
