import CMortalShim
import MortalImage
import MortalSystem

extension ThreadState {
  /// Reads the registers of a thread that this process has stopped.
  init?(stopped thread: pid_t) {
    var words = [UInt](repeating: 0, count: Int(MORTAL_REGISTER_WORDS))
    let count = max(0, Int(mortal_read_thread(thread, &words)))
    self.init(id: thread, words: Array(words.prefix(count)), architecture: .current) { address in
      var instruction: UInt32 = 0
      return mortal_read_memory(thread, address, &instruction, 4) == 4 ? instruction : nil
    }
  }

  /// Whether it has just been made with memory of its own. The thread must still be stopped.
  var isNewFork: Bool {
    let sharesMemory: UInt = 0x100  // CLONE_VM
    switch systemCall {
    case .fork:
      return true
    case .clone:
      // Where the flags are gone, a fork shows by having been given no stack of its own.
      return firstArgument.map { $0 & sharesMemory == 0 } ?? (secondArgument == 0)
    case .clone3:
      guard let firstArgument else { return false }
      // Its argument is a `clone_args`, which begins with the flags.
      var flags = firstArgument
      mortal_read_memory(id, firstArgument, &flags, MemoryLayout<UInt>.size)
      return flags & sharesMemory == 0
    default:
      return false
    }
  }
}
