import MortalGraph

/// The work of making a nib's connections, all checked before any of it is done.
///
/// That order is what lets a load fail and leave the owner as it was.
struct Wiring {
  private(set) var steps: [() -> Void] = []
  /// The problems that do not stop the load.
  private(set) var faults: [NibError] = []

  private let nib: Nib
  private let objects: [NibObject?]
  private let policy: NibPolicy
  private let cycles: PossibleCycles
  private var tables: [Int: OutletTable] = [:]
  private var unsupplied: Set<Int> = []

  init(of nib: Nib, instances: Instances, owner: NibObject?, policy: NibPolicy) throws {
    self.nib = nib
    objects = instances.objects
    self.policy = policy
    cycles = PossibleCycles(in: nib) { instances.objects[$0]?.isStandIn ?? true }
    for var connection in Self.joiningCollections(nib.connections) where connection.kind != .segue {
      guard isPresent(connection.source, in: connection), let holder = objects[connection.source]
      else { continue }
      if connection.kind == .action, nib.objects[connection.destination].role == .firstResponder {
        addAction(connection, from: holder, to: owner, isForFirstResponder: true)
        continue
      }
      connection.destinations = connection.destinations.filter { isPresent($0, in: connection) }
      guard let first = connection.destinations.first else { continue }
      switch connection.kind {
      case .action:
        addAction(connection, from: holder, to: objects[first], isForFirstResponder: false)
      case .binding: keepDestinations(of: connection, in: holder)
      case .outlet, .outletCollection:
        do {
          try addOutlet(connection, of: holder)
        } catch let error as NibError {
          throw error.located(in: nib.file, line: connection.line)
        }
      default: break
      }
    }
  }

  /// The connections, with the members of each outlet collection in one.
  private static func joiningCollections(_ connections: [Nib.Connection]) -> [Nib.Connection] {
    var joined: [Nib.Connection] = []
    // Each collection's position in `joined`, by its holder and its name.
    var positions: [Int: [String: Int]] = [:]
    for connection in connections {
      if connection.kind == .outletCollection {
        if let first = positions[connection.source]?[connection.label] {
          joined[first].destinations += connection.destinations
          continue
        }
        positions[connection.source, default: [:]][connection.label] = joined.count
      }
      joined.append(connection)
    }
    return joined
  }

  /// Whether there is an instance. An external object that was not supplied is logged, once.
  private mutating func isPresent(_ index: Int, in connection: Nib.Connection) -> Bool {
    if objects[index] != nil { return true }
    if nib.objects[index].role == .external, unsupplied.insert(index).inserted {
      let name = nib.objects[index].identifier ?? ""
      let message = "no external object '\(name)' was supplied, so its connections are left out"
      faults.append(NibError(.missingObject, message, line: connection.line))
    }
    return false
  }

  private mutating func addAction(
    _ connection: Nib.Connection, from control: NibObject, to target: NibObject?,
    isForFirstResponder: Bool
  ) {
    let action = SentAction(
      selector: connection.label, event: connection.detail,
      target: NibVariable(target, retains: false), isForFirstResponder: isForFirstResponder)
    steps.append { control.actions.append(action) }
  }

  private mutating func addOutlet(_ connection: Nib.Connection, of holder: NibObject) throws {
    let name = connection.label
    let values = connection.destinations.compactMap { objects[$0] }
    let table = tables[connection.source] ?? OutletTable(holder.members)
    tables[connection.source] = table

    if let outlet = table.outlet(name, under: policy) {
      guard outlet.isCollection == (connection.kind == .outletCollection) else {
        let cure =
          outlet.isCollection
          ? "an outlet; declare it with outlet()"
          : "an outlet collection; declare it with collection()"
        throw NibError(.mismatch, "the nib connects '\(name)' of \(holder.typeName) as \(cure)")
      }
      steps.append(try outlet.prepare(values, policy))
    } else if holder.isStandIn || nib.retains(connection) != nil {
      let outlet = plainOutlet(for: connection)
      steps.append { holder.plainOutlets[name] = outlet }
    } else if policy.usesUndefinedKeyHook {
      let set = try holder.setter(forUndefinedKey: name)
      steps.append { values.forEach(set) }
    } else {
      let message =
        "\(holder.typeName) has no setter and no variable for the outlet '\(name)', so it is not set"
      faults.append(NibError(.undefinedKey, message, line: connection.line))
    }
  }

  private func plainOutlet(for connection: Nib.Connection) -> PlainOutlet {
    let retains = nib.retains(connection)
    let variables = connection.destinations.map {
      NibVariable(
        objects[$0], retains: retains == true && cycles.isSafe(from: connection.source, to: $0))
    }
    return PlainOutlet(objects: variables, isUnretained: retains == false)
  }

  private mutating func keepDestinations(of connection: Nib.Connection, in holder: NibObject) {
    let kept = connection.destinations.filter { cycles.isSafe(from: connection.source, to: $0) }
      .compactMap { objects[$0] }
    steps.append { holder.kept += kept }
  }
}

/// The setters and variables of one object. Of two with one name, the later counts.
private struct OutletTable {
  /// Not a tuple, since one that holds a function with typed throws needs macOS 15 or iOS 18.
  struct Outlet {
    let prepare: NibMember.Prepare
    let isCollection: Bool
  }

  /// By the name as it is in `setFoo:`, which serves the outlets `foo` and `Foo` alike.
  private var setters: [String: Outlet] = [:]
  private var variables: [String: Outlet] = [:]

  init(_ members: [NibMember]) {
    for member in members {
      switch member.kind {
      case .setter(let prepare, let isCollection):
        setters[member.name.capitalizedFirst] = Outlet(prepare: prepare, isCollection: isCollection)
      case .variable(let prepare):
        variables[member.name] = Outlet(prepare: prepare, isCollection: false)
      case .action, .attribute: break
      }
    }
  }

  /// Every policy tries the setter first.
  func outlet(_ name: String, under policy: NibPolicy) -> Outlet? {
    setters[name.capitalizedFirst]
      ?? policy.variableNames(forOutlet: name).lazy.compactMap { variables[$0] }.first
  }
}

/// Tells which references the loader may add on a framework's behalf without causing a leak.
///
/// The frameworks break their own loops in ways that a nib does not show. So the loader retains
/// nothing that might lead back, and any cycle after a load is made of the user's own outlets.
private struct PossibleCycles {
  private let nib: Nib
  private let components: StrongComponents

  init(in nib: Nib, isStandIn: (Int) -> Bool) {
    var held = [[Node]](repeating: [], count: nib.objects.count)
    for object in nib.objects {
      if let holder = object.parent ?? nib.sceneController(keeping: object) {
        held[holder].append(Node(object.index))
      }
    }
    for connection in nib.connections
    where nib.retains(connection) == true
      || connection.kind.isOutlet && !isStandIn(connection.source)
    {
      held[connection.source] += connection.destinations.map(Node.init)
    }
    self.nib = nib
    components = StrongComponents(of: CompactGraph(adjacency: held))
  }

  func isSafe(from source: Int, to destination: Int) -> Bool {
    // The object of a placeholder may keep anything.
    nib.objects[destination].role == .object
      && components.component(of: Node(source)) != components.component(of: Node(destination))
  }
}
