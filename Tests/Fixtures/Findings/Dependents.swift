final class Checkout: @unchecked Sendable {  // Each is used by one thread at a time.
  var total = 0

  func begin() { Pledge<Int>().onValue { self.total += $0 } }

  @inline(never) func fetchQuote() async { total += await Pledge<Int>().result() }
}

@inline(never) func promise() {
  for _ in 0..<20 { Checkout().begin() }
}

@inline(never) func awaitedPromise() {
  for _ in 0..<20 { Task.detached { await Checkout().fetchQuote() } }
}

final class Ticket {}

final class Office {
  let tickets = Guarded<[Int: Ticket]>([:])
}

@inline(never) func lockedBox() {
  let office = Office()
  for number in 0..<100 { office.tickets.storage.value[number] = Ticket() }
  Globals.kept.append(office)
}
