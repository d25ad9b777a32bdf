/// All that depends on the processor that a program ran on.
package struct Architecture: Sendable {
  /// The positions of some registers among a thread's general ones.
  struct Registers {
    let instructionPointer: Int
    let stackPointer: Int
    let threadPointer: Int
    /// It is negative while the thread is in no system call.
    let systemCallNumber: Int
    let firstArgument: Int
  }

  /// The processors whose heaps can be read.
  package static let all = [x8664]
  /// The processor of the processes that this build can trace.
  package static let current = x8664

  /// Its `e_machine` in an ELF file.
  package let elfMachine: UInt16
  /// How many words the kernel's `user_regs_struct` has.
  package let generalRegisterCount: Int
  package let instructions: any InstructionPatterns

  let registers: Registers
  /// The system calls that matter here, by their numbers.
  let systemCalls: [UInt: SystemCall]
  /// How far below the stack pointer a leaf function may keep its variables.
  let redZone: Int
  /// How far above its callee's return address glibc's `exit` has its own.
  let exitFrameSize: Int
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
  @inlinable package static var pageSize: Int { 4096 }
  /// Every address of a program lies below this.
  @inlinable package static var limit: Address { 1 << 47 }
  /// The loader puts every shared library above this.
  @inlinable package static var lowestOfLibraries: Address { 1 << 40 }
}
