import CMortalShim
import MortalImage
import MortalSystem

extension ThreadState {
  /// Reads the registers of a thread that this process has stopped.
  init?(stopped thread: pid_t) {
    var words = [UInt](repeating: 0, count: Int(MORTAL_REGISTER_WORDS))
    let count = max(0, Int(mortal_read_thread(thread, &words)))
    self.init(id: thread, words: Array(words.prefix(count)), architecture: .current)
  }

  /// Whether it has just been made with memory of its own. The thread must still be stopped.
  var isNewFork: Bool {
    let sharesMemory: UInt = 0x100  // CLONE_VM
    switch systemCall {
    case .fork:
      return true
    case .clone:
      return firstArgument & sharesMemory == 0
    case .clone3:
      // Its argument is a `clone_args`, which begins with the flags.
      var flags = firstArgument
      mortal_read_memory(id, firstArgument, &flags, MemoryLayout<UInt>.size)
      return flags & sharesMemory == 0
    default:
      return false
    }
  }
}
