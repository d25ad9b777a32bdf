import CMortalShim

/// The registers of a stopped thread.
package struct ThreadState: Sendable {
  /// Positions in x86-64's `user_regs_struct`.
  private enum Register {
    static let (firstArgument, systemCall, stackPointer, threadPointer) = (14, 15, 19, 21)
  }

  private enum SystemCall {
    static let (exit, futex, exitGroup): (UInt, UInt, UInt) = (60, 202, 231)
  }

  static let generalRegisterCount = 27

  let id: pid_t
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
    (self.id, registers) = (id, words.filter { $0 != 0 })
    (stackPointer, threadPointer) = (words[Register.stackPointer], words[Register.threadPointer])
    (systemCall, firstArgument) = (words[Register.systemCall], words[Register.firstArgument])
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
  /// Whether it was stopped between two instructions, and not in a system call.
  package var isBusy: Bool { Int(bitPattern: systemCall) < 0 }
  /// The lock or the semaphore that it sleeps on.
  package var awaitedAddress: Address? { systemCall == SystemCall.futex ? firstArgument : nil }
}
