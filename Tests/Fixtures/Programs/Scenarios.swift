import Foundation

/// A program with one scenario for each way in which a traced program can behave.
///
/// Most scenarios first leak one `Session`, so that a report shows that the heap was read.
@main enum Scenarios {
  static func main() {
    let arguments = Array(CommandLine.arguments.dropFirst(2))
    switch CommandLine.arguments[1] {
    case "clean": break
    case "leak": leakSession()
    case "secret": leakSession(token: "hunter2-" + String(repeating: "password", count: 4))
    case "ring": leakRing(length: Int(arguments[0])!)
    case "retain": _ = Unmanaged.passRetained(Session())
    case "freed": loseObjectsInFreedMemory()
    case "arenas": leakInManyHeaps()
    case "timers": useTimers()
    case "caches": useCaches()
    case "toolchain": leakInFoundation()
    case "surroundings": describeSurroundings()
    case "forks": leakAroundForks()
    case "deepStacks": idleOnDeepStacks()
    case "reserve": idleWithTwoGigabytes()
    case "blockedInterrupts": countBlockedInterrupts()
    case "newerTasks": pretendToHaveNewerTasks()
    case "unload": unloadLibrary(at: arguments[0])
    case "churn": churn()
    case "damage": damageHeap(seed: UInt64(arguments[0])!)
    case "end": end(arguments[0], arguments: Array(arguments.dropFirst()))
    default: fatalError("no such scenario")
    }
  }
}

func say(_ text: String) {
  print(text)
  fflush(nil)
}
