import Foundation

/// Waits for a byte with a timeout, which is a call that the kernel never restarts by itself.
func receiveWithTimeout() {
  var timeout = timeval(tv_sec: 1000, tv_usec: 0)
  setsockopt(0, SOL_SOCKET, SO_RCVTIMEO, &timeout, socklen_t(MemoryLayout<timeval>.size))
  signal(SIGPIPE, SIG_IGN)
  signal(SIGUSR1) { _ in }
  say("ready \(getpid())")
  var byte: UInt8 = 0
  say(recv(0, &byte, 1, 0) == 1 ? "received" : "interrupted")
}

/// Takes SIGINT as SwiftNIO's and Dispatch's signal sources can, with no handler for a tracer to see.
func countBlockedInterrupts() {
  var signals = sigset_t()
  sigemptyset(&signals)
  sigaddset(&signals, SIGINT)
  sigprocmask(SIG_BLOCK, &signals, nil)
  say("ready \(getpid())")
  sigwaitinfo(&signals, nil)
  var patience = timespec(tv_sec: 0, tv_nsec: 500_000_000)
  say("interrupts \(sigtimedwait(&signals, nil, &patience) == SIGINT ? 2 : 1)")
}

/// Leaks 3 sessions, then 2 in each of two forks, and then 1 more.
func leakAroundForks() {
  let fork = unsafeBitCast(dlsym(nil, "fork"), to: (@convention(c) () -> pid_t).self)
  for _ in 0..<3 { leakSession() }
  for _ in 0..<2 {
    let child = fork()
    if child == 0 {
      for _ in 0..<2 { leakSession() }
      _exit(0)
    }
    waitpid(child, nil, 0)
  }
  leakSession()
}

/// Leaves 200 threads asleep, each of which has once used 256 KB of its stack.
func idleOnDeepStacks() {
  for _ in 0..<200 {
    Thread.detachNewThread {
      useStack(kilobytes: 256)
      sleep(1000)
    }
  }
  waitUntilOtherThreadsSleep()
  say("ready \(getpid())")
  _ = readLine()
}

@inline(never) private func useStack(kilobytes: Int) {
  withUnsafeTemporaryAllocation(byteCount: 1024, alignment: 8) { bytes in
    bytes.initializeMemory(as: UInt8.self, repeating: 1)
    if kilobytes > 0 { useStack(kilobytes: kilobytes - 1) }
  }
}

func idleWithTwoGigabytes() {
  precondition(malloc(2 << 30) != nil)
  say("ready \(getpid())")
  _ = readLine()
}

/// Makes 5 objects in a library, and unloads it.
func unloadLibrary(at path: String) {
  let library = dlopen(path, RTLD_NOW)
  let make = unsafeBitCast(dlsym(library, "makeObjects"), to: (@convention(c) () -> Void).self)
  make()
  dlclose(library!)
}
