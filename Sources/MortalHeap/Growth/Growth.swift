import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// Compares a heap with an earlier one route by route, and charges each gain to one cause.
struct Growth {
  /// The collection or the property that grew, with all that grew because of it.
  struct Cause {
    var head: Int
    /// The routes that gained. Those under the head come first, each after its parent.
    var members: [Int] = []
    /// Whether the blocks at its head have mostly become larger, and not more.
    var isSwelling = false
  }

  /// How many times more than its holders' number explains a route must gain, to be a cause itself.
  private static let excess = 4.0
  /// A new thread or timer takes a few records from the toolchain.
  private static let mostBookkeeping = 4 << 10
  private static let mostRecordsOfThread = 16

  let look: Look
  /// What each route has gained.
  private(set) var gains: [RouteSize]
  private(set) var causes: [Cause] = []
  /// What the runtimes have gained for themselves, which is no growth of the program's.
  private(set) var unlistedBytes = 0

  let earlier: HeapSummary

  var routes: Routes { look.routes }

  init(of look: Look, since earlier: HeapSummary, numbering: RouteNumbering) {
    self.look = look
    self.earlier = earlier
    gains = Self.gains(of: look, since: earlier, numbering: numbering)
    for route in routes.indices where isRuntimesOwn(route) {
      unlistedBytes += gains[route].bytes
      gains[route] = RouteSize()
    }
    findCauses()
    joinOwnersWithWhatTheyLeadTo()
    joinQueuesWithTheirFinishedChildren()
    joinSleepsWithTheirTasks()
    joinSchedulesWithTheirRepeatedTasks()
    unlistedBytes += causes.filter(isBookkeeping).map(bytes(of:)).reduce(0, +)
    causes = causes.filter { !isBookkeeping($0) }
  }

  // MARK: Gains

  private static func gains(of look: Look, since earlier: HeapSummary, numbering: RouteNumbering)
    -> [RouteSize]
  {
    var gainOfNumber = (0..<numbering.count).map {
      RouteSize(
        count: look.summary[$0].count - earlier[$0].count,
        bytes: look.summary[$0].bytes - earlier[$0].bytes)
    }
    var gainOfType = Dictionary(
      zip(numbering.typeNames, gainOfNumber.map(\.bytes)), uniquingKeysWith: +)

    // An object that has only moved to another route is no growth. So the routes of a type share
    // what the type as a whole has gained, and the largest is served first.
    let numbers = look.numbers
    let largestFirst = numbers.indices.sorted {
      (gainOfNumber[numbers[$1]].bytes, $0) < (gainOfNumber[numbers[$0]].bytes, $1)
    }
    var gains = numbers.map { _ in RouteSize() }
    for route in largestFirst {
      let type = numbering.typeNames[numbers[route]]
      let gain = gainOfNumber[numbers[route]]
      let bytes = min(gain.bytes, gainOfType[type, default: 0])
      guard bytes > 0 else { continue }
      gains[route] = RouteSize(
        count: Int(Double(max(0, gain.count)) * Double(bytes) / Double(gain.bytes)), bytes: bytes)
      gainOfNumber[numbers[route]] = RouteSize()
      gainOfType[type, default: 0] -= bytes
    }
    return gains
  }

  /// Whether it has a cache or a table that the runtimes keep for themselves. What they keep for a
  /// source, or for an object of the program's, grows with that.
  private func isRuntimesOwn(_ route: Int) -> Bool {
    if look.type(of: route).role == .cache { return true }
    // The nodes of a list are one route, and only the first may look like a record of a thread.
    let isList =
      routes[route].count > Self.mostRecordsOfThread
      && routes[route].parent.flatMap { look.type(of: $0).root?.kind } == .stack
    guard look.part(of: route) == .runtime, !isList else { return false }
    return sequence(first: route) { routes[$0].parent }.allSatisfy { above in
      let type = look.type(of: above)
      return type.kind == .raw && type.role == nil && type.root?.kind != .dispatchSource
    }
  }

  /// Whether a cause is small, and has nothing to do with the program's own code.
  private func isBookkeeping(_ cause: Cause) -> Bool {
    guard bytes(of: cause) < Self.mostBookkeeping, look.part(of: cause.head) != .lostBlocks else {
      return false
    }
    return (cause.members + sequence(first: cause.head) { routes[$0].parent }).allSatisfy { route in
      let type = look.type(of: route)
      return !type.involvesUser && type.root?.module == nil && type.root?.site == nil
    }
  }

  // MARK: Causes

  private mutating func findCauses() {
    var gainUnder = gains.map(\.bytes)
    for route in routes.indices.reversed() {
      if let parent = routes[route].parent { gainUnder[parent] += gainUnder[route] }
    }
    var causeOfRoute = [Int?](repeating: nil, count: gains.count)
    // By what share of their old number the nearest holders of each route have become more.
    var increase = [Double](repeating: 0, count: gains.count)
    for route in routes.indices {
      let parent = routes[route].parent
      let inherited = parent.flatMap { causeOfRoute[$0] }
      causeOfRoute[route] = inherited
      increase[route] = parent.map { increase[$0] } ?? 0
      guard gains[route].bytes > 0 else { continue }

      let before = earlier[look.numbers[route]]
      let head = isElement(route) ? parent ?? route : route
      // Holders that have grown by half may well be of a new sort, and explain anything.
      let explained = increase[route] >= 0.5 ? .infinity : increase[route] * Double(before.bytes)
      let isExcess =
        gainUnder[route] >= Self.mostBookkeeping
        && Double(gains[route].bytes) > Self.excess * explained
      let isAtHead = inherited.map { causes[$0].head == head } ?? false
      if inherited == nil || isExcess, !isAtHead {
        let isSwelling = inherited != nil && head == route && gains[route].count * 2 < before.count
        causeOfRoute[head] = causes.count
        causeOfRoute[route] = causes.count
        causes.append(Cause(head: head, isSwelling: isSwelling))
      }
      guard let cause = causeOfRoute[route] else { continue }
      causes[cause].members.append(route)
      // One new object, such as a singleton, explains nothing: each of its properties may be a
      // cause.
      guard causes[cause].head == head, routes[route].count > 1 else { continue }
      increase[route] = Double(gains[route].count) / Double(max(1, before.count))
    }
  }

  /// A small new object that leads to a cause is part of that.
  private mutating func joinOwnersWithWhatTheyLeadTo() {
    let small = causes.indices.filter {
      routes[causes[$0].head].count == 1 && gains[causes[$0].head].count == 1
        && bytes(of: causes[$0]) < Self.mostBookkeeping
    }
    let ownerAtRoute = Dictionary(small.map { (causes[$0].head, $0) }, uniquingKeysWith: min)
    let largestFirst = Set(causes.indices).subtracting(small).sorted {
      (bytes(of: causes[$1]), $0) < (bytes(of: causes[$0]), $1)
    }
    for cause in largestFirst {
      for owner in sequence(first: causes[cause].head, next: { [routes] in routes[$0].parent })
        .compactMap({ ownerAtRoute[$0] })
      {
        causes[cause].members += causes[owner].members
        causes[owner].members = []
      }
    }
    causes.removeAll(where: \.members.isEmpty)
  }

  /// Whether a route lies in the storage of a collection, or is the buffer of a value.
  private func isElement(_ route: Int) -> Bool {
    guard let parent = routes[route].parent else { return false }
    let holder = look.type(of: parent)
    return holder.valueName != nil
      || holder.kind == .carrier && look.label(to: route)?.field.hasElement == true
  }

  /// A group keeps its finished children in several blocks of raw memory under its task.
  private mutating func joinQueuesWithTheirFinishedChildren() {
    func task(of cause: Cause) -> Int? {
      sequence(first: cause.head) { [routes] in routes[$0].parent }.first {
        look.type(of: $0).root != nil
      }
    }
    for group in causes.indices
    where causes[group].members.contains(where: { look.type(of: $0).mark == .finishedChild }) {
      for other in causes.indices
      where other != group && task(of: causes[other]) == task(of: causes[group]) {
        let members = causes[other].members
        guard members.allSatisfy({ look.type(of: $0).kind == .raw }),
          bytes(of: causes[other]) * 10 < bytes(of: causes[group])
        else { continue }
        causes[group].members += members
        causes[other].members = []
      }
    }
    causes.removeAll(where: \.members.isEmpty)
  }

  /// The timer of a sleep is a root of its own, but lasts only as long as its task sleeps.
  private mutating func joinSleepsWithTheirTasks() {
    func root(of cause: Cause) -> Root? { look.type(of: cause.head).root }
    let sleepers = causes.indices.filter { root(of: causes[$0])?.suspendedTask?.sleeps == true }
    guard
      let most = sleepers.max(by: { gains[causes[$0].head].count < gains[causes[$1].head].count })
    else { return }
    causes[most].members += causes.filter { root(of: $0) == .dispatchSource(.sleep) }.flatMap(
      \.members)
    causes.removeAll { [look] in look.type(of: $0.head).root == .dispatchSource(.sleep) }
  }

  /// An event loop has closures and promises for each `RepeatedTask`, which go when that does.
  private mutating func joinSchedulesWithTheirRepeatedTasks() {
    guard let tasks = causes.firstIndex(where: { look.type(of: $0.head).root == .repeatedTask })
    else { return }
    let heap = look.heap
    for position in causes.indices
    where position != tasks && look.type(of: causes[position].head).root == nil {
      let members = causes[position].members
      let targets = members.flatMap { heap.targets(of: routes[$0].example) }
      guard targets.contains(where: { heap.root(at: $0) == .repeatedTask }),
        !members.contains(where: { look.type(of: $0).isUserClass })
      else { continue }
      causes[tasks].members += members
      causes[position].members = []
    }
    causes.removeAll(where: \.members.isEmpty)
  }

  func bytes(of cause: Cause) -> Int { cause.members.reduce(0) { $0 + gains[$1].bytes } }
}
