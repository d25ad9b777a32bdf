import Foundation

#if LINKED
  import MortalAgent
#endif

/// Loses memory in several ways. Its first argument is the library of `C/frameless.c`. With `wait`,
/// it loses 100 MB instead, prints `ready`, and waits for its input to end. With `few`, it loses
/// only 20 blocks.
@main enum Stacks {
  static func main() async {
    #if LINKED
      MortalAgent.start()
    #endif
    guard !CommandLine.arguments.contains("wait") else { return loseAndWait() }
    guard !CommandLine.arguments.contains("few") else {
      for _ in 0..<20 { loseCopy() }
      return
    }
    for _ in 0..<100 {
      loseBuffer()
      loseCopy()
      loseContext()
    }
    await Task.detached { await serve() }.value
    Screen().open()  // The line of the cycle.
    let environment = ProcessInfo.processInfo.environment
    print(environment["LD_PRELOAD"] ?? "none", environment["MORTAL_AGENT_RUN"] ?? "none")
  }

  static func loseAndWait() {
    for _ in 0..<25_000 {
      let page = UnsafeMutablePointer<Int>.allocate(capacity: 500)  // The line of the pages.
      page.initialize(repeating: 1, count: 500)
      use(page)
    }
    let listener = socket(AF_UNIX, Int32(SOCK_STREAM.rawValue), 0)
    print("ready", getpid())
    fflush(nil)
    _ = readLine()
    close(listener)
  }
}

final class Screen {
  var onTap: (() -> Void)?

  @inline(never) func open() { onTap = { use(self) } }
}

/// Uses a value in a way that the optimiser cannot see through.
@inline(never) @_optimize(none)
func use<Value>(_ value: Value) {}

@inline(never) func loseBuffer() {
  let buffer = UnsafeMutablePointer<Int>.allocate(capacity: 49)  // The line of allocate.
  use(buffer)
}

@inline(never) func loseCopy() {
  let copy = strdup("a text that nobody frees")  // The line of strdup.
  write(-1, copy, 1)
}

@inline(never) func loseContext() {
  let symbol = dlsym(dlopen(CommandLine.arguments[1], RTLD_NOW), "frameless_open")
  let open = unsafeBitCast(symbol, to: (@convention(c) (Int) -> OpaquePointer).self)
  let context = open(200)  // The line of the library.
  use(context)
}

@inline(never) func serve() async {
  for _ in 0..<100 {
    await handle()  // The line of the await.
  }
}

@inline(never) func handle() async {
  await Task.yield()
  let scratch = UnsafeMutablePointer<UInt8>.allocate(capacity: 700)  // The line in the task.
  // What an earlier block left here could point at the other lost blocks, and hide a run of them.
  scratch.initialize(repeating: 0, count: 700)
  use(scratch)
}
