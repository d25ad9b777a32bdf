import Foundation

nonisolated(unsafe) private var interrupts = 0

/// Leaks a session, and then ends in the given way.
func end(_ way: String, arguments: [String]) {
  // What a running thread has stale pointers to is never proved leaked, and this one may be running.
  Thread.detachNewThread { leakSession() }
  waitUntilOtherThreadsSleep()
  switch way {
  case "exit":
    exit(Int32(arguments[0])!)
  case "crash":
    fatalError("on purpose")
  case "kill":
    kill(getpid(), SIGKILL)
  case "fromThread":
    for _ in 0..<8 { Thread.detachNewThread { while true { Thread.detachNewThread {} } } }
    Thread.detachNewThread { exit(0) }
    sleep(1000)
  case "dispatchMain":
    DispatchQueue.main.async { exit(0) }
    dispatchMain()
  case "exec":
    for _ in 0..<4 { Thread.detachNewThread { sleep(1000) } }
    Thread.detachNewThread { execv(arguments[0], arguments.map { strdup($0) } + [nil]) }
    sleep(1000)
  case "deleted":
    unlink(CommandLine.arguments[0])
  case "serve":
    say("ready \(getpid())")
    _ = readLine()
    say("finished")
  case "receive":
    receiveWithTimeout()
  case "countInterrupts":
    signal(SIGINT) { _ in interrupts += 1 }
    say("ready \(getpid())")
    while interrupts == 0 { usleep(1000) }
    for _ in 0..<400 { usleep(1000) }
    say("interrupts \(interrupts)")
  default:
    fatalError("no such ending")
  }
}

/// Prints what a program can see of how it was started, and echoes its input.
func describeSurroundings() {
  let status = String(
    decoding: FileHandle(forReadingAtPath: "/proc/self/status")!.readDataToEndOfFile(),
    as: UTF8.self)
  say(
    status.split(separator: "\n").filter { $0.hasPrefix("SigBlk") || $0.hasPrefix("SigIgn") }
      .description)
  say((0..<64).filter { fcntl($0, F_GETFD) >= 0 }.description)
  say(ProcessInfo.processInfo.environment.sorted { $0.key < $1.key }.description)
  say(CommandLine.arguments.description)
  say(readLine() ?? "no input")
  FileHandle.standardError.write(Data("to standard error\n".utf8))
}
