import CMortalShim

/// The registers of a stopped thread.
package struct ThreadState: Sendable {
  package var stackPointer: Address
  /// The address of the thread's own control block, above its thread-local variables.
  package var threadPointer: Address
  /// The contents of every register that could hold a pointer.
  package var registers: [UInt]
  /// Whether it is in the system call that ends only this thread.
  package var isEndingThread: Bool
  /// Whether it is in the system call that ends the whole process.
  package var isEndingProcess: Bool

  init?(stopped thread: pid_t) {
    var state = mortal_thread_state()
    var words = [UInt](repeating: 0, count: Int(MORTAL_REGISTER_WORDS))
    let count = mortal_read_thread(thread, &state, &words)
    guard count >= 0 else { return nil }
    stackPointer = state.stack_pointer
    threadPointer = state.thread_pointer
    registers = words.prefix(Int(count)).filter { $0 != 0 }
    isEndingThread = state.is_ending_thread
    isEndingProcess = state.is_ending_process
  }
}
