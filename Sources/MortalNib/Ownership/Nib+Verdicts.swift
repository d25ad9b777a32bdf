import MortalGraph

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
    (self.nib, keepers) = (nib, Array(repeating: [], count: count))
    (unretainedBy, kept) = (
      Array(repeating: [], count: count), Array(repeating: [], count: count + 1)
    )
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
      let (source, retains) = (nib.objects[connection.source], nib.retains(connection))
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
