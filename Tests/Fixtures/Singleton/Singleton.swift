final class Entry {}

/// It is simple enough for the optimiser to put into static data.
final class Journal {
  nonisolated(unsafe) static let shared = Journal()
  var newest: Entry?

  @inline(never) func record() { newest = Entry() }
}

@main enum Singleton {
  static func main() {
    Journal.shared.record()
    print(Journal.shared.newest != nil)
  }
}
