/// The registers of a stopped thread.
package struct ThreadState: Sendable {
  package let id: Int32
  package let stackPointer: Address
  /// It lies between glibc's record of the thread and the thread's own variables.
  package let threadPointer: Address
  /// The contents of every register that could hold a pointer.
  package var registers: [UInt]
  /// `nil` if it was stopped between two of its own instructions.
  package let systemCall: SystemCall?
  /// The arguments of that call. On arm64, a call that has returned no longer has its first.
  package let firstArgument: UInt?
  package let secondArgument: UInt
  package let instructionPointer: Address

  /// Reads the general registers, and then any others.
  package init?(
    id: Int32, words: [UInt], architecture: Architecture, instructionAt: (Address) -> UInt32?
  ) {
    guard let known = architecture.registers(words, instructionAt) else { return nil }
    self.id = id
    registers = words.filter { $0 != 0 }
    instructionPointer = known.instructionPointer
    stackPointer = known.stackPointer
    threadPointer = known.threadPointer
    firstArgument = known.firstArgument
    secondArgument = known.secondArgument
    systemCall = known.systemCall.map { architecture.systemCalls[$0] ?? .other }
  }

  /// Whether it was running its own code, and so may have left something half changed.
  package var isBusy: Bool { systemCall == nil }
  package var isEndingThread: Bool { systemCall == .exitThread }
  package var isEndingProcess: Bool { systemCall == .exitProcess }
  /// The lock or the semaphore that it sleeps on.
  package var awaitedAddress: Address? { systemCall == .futex ? firstArgument : nil }

  /// Whether it is asking the kernel for memory, or giving some back.
  var isChangingMappings: Bool { systemCall == .changeMappings }
}
