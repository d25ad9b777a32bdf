import CMortalShim

/// The registers of a stopped thread.
package struct ThreadState: Sendable {
  /// Positions in x86-64's `user_regs_struct`.
  private enum Register {
    static let firstArgument = 14
    static let systemCall = 15
    static let instructionPointer = 16
    static let stackPointer = 19
    static let threadPointer = 21
  }

  private enum SystemCall {
    static let clone: UInt = 56
    static let fork: UInt = 57
    static let exit: UInt = 60
    static let futex: UInt = 202
    static let exitGroup: UInt = 231
    static let clone3: UInt = 435
    /// `mmap`, `mprotect`, `munmap` and `madvise`.
    static let mappingCalls: Set<UInt> = [9, 10, 11, 28]
  }

  static let generalRegisterCount = 27

  let id: pid_t
  let instructionPointer: Address
  package let stackPointer: Address
  /// The address of the thread's own control block, above its thread-local variables.
  package let threadPointer: Address
  /// The contents of every register that could hold a pointer.
  package var registers: [UInt]

  private let systemCall: UInt
  private let firstArgument: UInt

  /// `words` are the general registers, and then any others.
  init?(id: pid_t, words: [UInt]) {
    guard words.count >= Self.generalRegisterCount else { return nil }
    self.id = id
    registers = words.filter { $0 != 0 }
    instructionPointer = words[Register.instructionPointer]
    stackPointer = words[Register.stackPointer]
    threadPointer = words[Register.threadPointer]
    systemCall = words[Register.systemCall]
    firstArgument = words[Register.firstArgument]
  }

  init?(stopped thread: pid_t) {
    var words = [UInt](repeating: 0, count: Int(MORTAL_REGISTER_WORDS))
    let count = mortal_read_thread(thread, &words)
    self.init(id: thread, words: Array(words.prefix(max(0, Int(count)))))
  }

  /// Whether it is in the system call that ends only this thread.
  var isEndingThread: Bool { systemCall == SystemCall.exit }
  /// Whether it is in the system call that ends the whole process.
  var isEndingProcess: Bool { systemCall == SystemCall.exitGroup }
  /// Whether it has just been made with memory of its own. The thread must still be stopped.
  var isNewFork: Bool {
    let sharesMemory: UInt = 0x100  // CLONE_VM
    var flags = firstArgument
    if systemCall == SystemCall.clone3 { mortal_read_memory(id, firstArgument, &flags, 8) }
    return systemCall == SystemCall.fork
      || [SystemCall.clone, SystemCall.clone3].contains(systemCall) && flags & sharesMemory == 0
  }
  /// Whether it was stopped between two instructions, and not in a system call.
  package var isBusy: Bool { Int(bitPattern: systemCall) < 0 }
  /// Whether it is asking the kernel for memory, or giving some back.
  var isChangingMappings: Bool { SystemCall.mappingCalls.contains(systemCall) }
  /// The lock or the semaphore that it sleeps on.
  package var awaitedAddress: Address? { systemCall == SystemCall.futex ? firstArgument : nil }
}
