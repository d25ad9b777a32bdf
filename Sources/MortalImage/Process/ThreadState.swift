/// The registers of a stopped thread.
package struct ThreadState: Sendable {
  package let id: Int32
  package let stackPointer: Address
  /// The address of the thread's own control block, above its thread-local variables.
  package let threadPointer: Address
  /// The contents of every register that could hold a pointer.
  package var registers: [UInt]
  /// `nil` if it was stopped between two of its own instructions.
  package let systemCall: SystemCall?
  /// The first argument of that call.
  package let firstArgument: UInt

  package let instructionPointer: Address

  /// Reads the general registers, and then any others.
  package init?(id: Int32, words: [UInt], architecture: Architecture) {
    guard words.count >= architecture.generalRegisterCount else { return nil }
    let position = architecture.registers
    self.id = id
    registers = words.filter { $0 != 0 }
    instructionPointer = words[position.instructionPointer]
    stackPointer = words[position.stackPointer]
    threadPointer = words[position.threadPointer]
    firstArgument = words[position.firstArgument]
    let number = words[position.systemCallNumber]
    systemCall = Int(bitPattern: number) < 0 ? nil : architecture.systemCalls[number] ?? .other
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
