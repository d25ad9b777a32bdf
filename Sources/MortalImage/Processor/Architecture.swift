/// All that depends on the processor that a program ran on.
package struct Architecture: Sendable {
  /// What a stopped thread's registers say.
  struct Registers {
    let instructionPointer: Address
    let stackPointer: Address
    let threadPointer: Address
    /// The number of the system call that it is in, if any.
    let systemCall: UInt?
    /// `nil` if the call has returned, and its result has taken the argument's place.
    let firstArgument: UInt?
    let secondArgument: UInt
  }

  /// Where a thread's own variables lie, seen from its thread pointer. glibc's record of the thread
  /// lies on the other side.
  package enum ThreadLocals: Sendable { case below, above }

  /// The processors whose heaps can be read.
  package static let all = [x8664, arm64]

  /// The processor of the processes that this build can trace.
  #if arch(arm64)
    package static let current = arm64
  #else
    package static let current = x8664
  #endif

  /// Its `e_machine` in an ELF file.
  package let elfMachine: UInt16
  /// How many words the kernel's `user_regs_struct` has.
  package let generalRegisterCount: Int
  package let instructions: any InstructionPatterns
  package let threadLocals: ThreadLocals
  /// Takes the general registers, then the thread pointer if it is not one of those, and a way to
  /// read the code.
  let registers: @Sendable ([UInt], _ instructionAt: (Address) -> UInt32?) -> Registers?
  /// The system calls that matter here, by their numbers.
  let systemCalls: [UInt: SystemCall]
  /// How far below the stack pointer a leaf function may keep its variables.
  let redZone: Int
  /// Given the place of a return address into glibc's `exit`, where that function has its own.
  let returnSlotOfExit: @Sendable (Address, FrozenMemory) -> Address?
}

/// What a stopped thread has asked the kernel to do.
package enum SystemCall: Sendable {
  case clone, clone3, fork, exitThread, exitProcess, futex
  /// `mmap`, `mprotect`, `munmap` or `madvise`.
  case changeMappings
  case other
}

/// Recognises the few instructions that help to name a closure.
///
/// A match may be data, or the middle of another instruction. So a caller believes an address only
/// if it leads to the very start of something that it knows.
package protocol InstructionPatterns: Sendable {
  /// The addresses that some code calls or jumps to.
  func branchTargets(in code: UnsafeRawBufferPointer, at start: Address) -> [Address]

  /// Whether some code sets up a frame and drops it again, as a stub does before it jumps on.
  func isStub(_ code: UnsafeRawBufferPointer) -> Bool

  /// If some code is an entry of the procedure linkage table, the word that it jumps through.
  func linkageSlot(in code: UnsafeRawBufferPointer, at start: Address) -> Address?

  /// The offsets from a register at which some code loads a word or finds a function to call.
  func loadOffsets(in code: UnsafeRawBufferPointer) -> [Int]

  /// The instructions that put one of the `wanted` addresses into a register.
  func references(to wanted: Set<Address>, in code: UnsafeRawBufferPointer, at start: Address)
    -> [(instruction: Address, target: Address)]
}

// These are constants, and no part of an `Architecture`, because the innermost loops use them.
extension Address {
  /// The smallest page of any processor. A kernel's own may be 16 KB or 64 KB.
  @inlinable package static var pageSize: Int { 4096 }
  /// Every address of a program lies below this.
  @inlinable package static var limit: Address { 1 << 48 }
  /// A return address without the signature that arm64 may put above it.
  @inlinable package var unsigned: Address { self % Self.limit }
  /// The loader puts every shared library above this.
  @inlinable package static var lowestOfLibraries: Address { 1 << 40 }
}
