import MortalReport

/// A part of a process that could not be read, without which a report on it is incomplete.
enum HeapGap: Equatable {
  /// The image that has the allocator.
  case allocator(String)
  case damagedHeap
  case unreadable(bytes: Int)
  case stacks(count: Int)
  case tasks(count: Int)
  case observers
  case unloadedLibrary(objects: Int)

  func described(in program: String) -> Gap {
    let sweepsLimits = "Stuck tasks, buffers and C memory are missing, and sizes are estimates"
    let supportedSwift = "Build it with Swift 6.0 to 6.3, or use a newer mortal"
    return switch self {
    case .allocator(let image):
      Gap(
        "mortal cannot read \(program)'s allocator, which is in \(image). \(sweepsLimits). "
          + "Run it with glibc's allocator, or with jemalloc 5.2 or 5.3", hidesMemory: true)
    case .damagedHeap:
      Gap(
        "the records of \(program)'s allocator are damaged. \(sweepsLimits). "
          + "Try again. If that fails too, find what overwrites them with --sanitize=address",
        hidesMemory: true)
    case .unreadable(let bytes):
      Gap(
        "\(bytes.asByteCount) of \(program)'s memory could not be read, so the report lacks stuck tasks "
          + "and the objects in that memory. Run it without a sanitizer, and do not truncate files that it has mapped",
        hidesMemory: true)
    case .stacks(let count):
      Gap(
        "the stacks of \(count.counting("thread")) of \(program) are missing, as from a core that gcore "
          + "wrote under glibc 2.42 or later, so only proved cycles are reliable. Use `mortal snapshot` on the process",
        hidesMemory: true)
    case .tasks(let count):
      Gap(
        "mortal does not know the layout of \(program)'s \(count.counting("task")), so it cannot "
          + "tell which are stuck or what they keep. \(supportedSwift)", hidesMemory: false)
    case .observers:
      Gap(
        "mortal does not know the layout of \(program)'s notification centre, so it cannot tell "
          + "what observers keep. \(supportedSwift)", hidesMemory: false)
    case .unloadedLibrary(let objects):
      Gap(
        "\(program) has \(objects.counting("object")) from a library that it has unloaded, so their "
          + "types and their leaks are unknown. Keep the library loaded, as with RTLD_NODELETE",
        hidesMemory: false)
    }
  }
}
