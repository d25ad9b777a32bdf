import Foundation

/// Does a round of the work that its argument names on each `SIGUSR1`, and then opens and closes
/// the named pipe that is its second argument.
@main enum Growth {
  static func main() {
    var signals = sigset_t()
    sigemptyset(&signals)
    sigaddset(&signals, SIGUSR1)
    sigprocmask(SIG_BLOCK, &signals, nil)
    guard let work = scenarios[CommandLine.arguments[1]] else { exit(64) }
    print("ready", getpid())
    fflush(nil)

    var number: Int32 = 0
    while sigwait(&signals, &number) == 0 {
      work()
      waitUntilOtherThreadsSleep()
      close(open(CommandLine.arguments[2], O_WRONLY))
    }
  }

  private static var scenarios: [String: () -> Void] {
    [
      "sessions": sessions, "letters": letters, "payloads": payloads, "carry": carry,
      "substrings": substrings, "listeners": listeners, "lost": lost, "mapped": mapped,
      "freed": freed, "descriptors": descriptors, "children": children, "sleeps": cancelledSleeps,
      "boundedCache": boundedCache, "twoCauses": twoCauses, "healthy": healthy,
      "twoProperties": twoProperties, "callbacks": callbacks, "queue": queue,
      "lostStrings": lostStrings, "largeFrames": largeFrames, "deepStacks": deepStacks,
      "linkedBlocks": linkedBlocks, "mappedFile": mappedFile, "holes": holes, "sparse": sparse,
    ]
  }
}

/// Uses a value in a way that the optimiser cannot see through.
@inline(never) @_optimize(none)
func use<Value>(_ value: Value) {}
