import MortalGraph

/// What becomes of a top-level object once its nib is loaded, as far as the file can show.
package struct Verdict: Sendable {
  package enum Fate: String, Sendable {
    /// The framework, or another object of the file, keeps it.
    case kept
    /// Only outlets of the app's own classes lead to it, and their declarations decide.
    case keptIfStrong
    /// Nothing in the file keeps it, so it is freed unless the caller does.
    case freedUnlessKept
    /// It carries the extra retain of the legacy Mac calls.
    case leakedUnlessReleased
  }

  package enum Keeper: Equatable, Sendable {
    case extraRetain
    /// The application, which keeps what is in its main nib until the process ends.
    case application
    /// The framework, whose shared instance it is.
    case framework
    /// AppKit, for as long as the window is on screen.
    case screen
    /// Whatever shows the scene of which it is the controller.
    case presenter
    /// The controller of its scene, at this position in the nib's objects.
    case sceneController(Int)
    /// The window, at this position, of which it is a drawer.
    case window(Int)
    /// The connection at this position, which may retain or certainly does.
    case connection(Int, isCertain: Bool)

    package var isCertain: Bool {
      if case .connection(_, let isCertain) = self { isCertain } else { true }
    }
  }

  /// A position in the nib's objects.
  package let object: Int
  package let fate: Fate
  package let keepers: [Keeper]
  /// The positions of the connections that lead to it and certainly do not keep it.
  package let unretainedBy: [Int]
}

extension Nib {
  /// What becomes of each top-level object under a policy.
  package func verdicts(under policy: NibPolicy) -> [Verdict] {
    var survey = KeeperSurvey(of: self, policy: policy)
    survey.followConnections()
    let unheld = survey.unheld()
    return topLevelObjects.map { object in
      var keepers = unheld.contains(object.index) ? [] : survey.keepers[object.index]
      let fate: Verdict.Fate
      // What lives for ever in any case cannot leak.
      if policy.retainsTopLevelObjects, !keepers.contains(.application),
        !keepers.contains(.framework)
      {
        keepers.insert(.extraRetain, at: 0)
        fate = .leakedUnlessReleased
      } else if keepers.isEmpty {
        fate = .freedUnlessKept
      } else {
        fate = keepers.contains(where: \.isCertain) ? .kept : .keptIfStrong
      }
      return Verdict(
        object: object.index, fate: fate, keepers: keepers,
        unretainedBy: survey.unretainedBy[object.index])
    }
  }
}

/// Gathers all that keeps each top-level object.
private struct KeeperSurvey {
  private(set) var keepers: [[Verdict.Keeper]]
  private(set) var unretainedBy: [[Int]]

  private let nib: Nib
  /// The outermost object around each object.
  private var roots: [Int] = []
  /// The top-level objects that each outermost object may keep. The last row is the outside world.
  private var kept: [[Node]]

  init(of nib: Nib, policy: NibPolicy) {
    let count = nib.objects.count
    self.nib = nib
    keepers = Array(repeating: [], count: count)
    unretainedBy = Array(repeating: [], count: count)
    kept = Array(repeating: [], count: count + 1)
    let isMainNib =
      ["NSApplication", "UIApplication"].contains(nib.owner?.className)
      || nib.topLevelObjects.contains { $0.traits.contains(.mainMenu) }
    for object in nib.objects {
      roots.append(object.parent.map { roots[$0] } ?? object.index)
      guard object.isTopLevel else { continue }
      if let controller = nib.sceneController(keeping: object) {
        add(.sceneController(controller), of: object.index)
      } else if object.scene != nil {
        add(object.stockClass == "NSApplication" ? .application : .presenter, of: object.index)
      } else if isMainNib {
        add(.application, of: object.index)
      }
      if object.traits.contains(.shared) { add(.framework, of: object.index) }
      if object.traits.contains(.visibleAtLaunch), policy.isAppKit {
        add(.screen, of: object.index)
      }
    }
  }

  mutating func followConnections() {
    for (number, connection) in nib.connections.enumerated() {
      let source = nib.objects[connection.source]
      let retains = nib.retains(connection)
      guard connection.kind != .segue, source.role != .storyboard else { continue }
      if connection.label == "parentWindow", source.stockClass == "NSDrawer", source.isTopLevel {
        add(.window(connection.destination), of: source.index, heldBy: connection.destination)
      }
      for held in connection.destinations
      where nib.objects[held].isTopLevel && roots[source.index] != held {
        if retains == false {
          unretainedBy[held].append(number)
        } else {
          add(.connection(number, isCertain: retains == true), of: held, heldBy: source.index)
        }
      }
    }
  }

  /// The top-level objects that nothing keeps, unless it is each other.
  func unheld() -> Set<Int> {
    let graph = CompactGraph(adjacency: kept)
    let groups = StrongComponents(of: graph)
    return Set(groups.sources(in: graph).flatMap(groups.members).map(Int.init))
  }

  private mutating func add(_ keeper: Verdict.Keeper, of object: Int, heldBy holder: Int? = nil) {
    keepers[object].append(keeper)
    kept[holder.map { roots[$0] } ?? nib.objects.count].append(Node(object))
  }
}
