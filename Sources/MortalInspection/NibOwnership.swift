import MortalNib

/// The verdicts on a nib's top-level objects, in words that both renderings use.
struct NibOwnership {
  struct Entry {
    let object: Nib.Object
    let fate: Verdict.Fate
    let keptBy: [String]
    /// The connections that would lead nowhere if the object were freed.
    let unretainedBy: [String]
    let ownerMust: String
  }

  let policy: NibPolicy
  let entries: [Entry]
  /// What holds for the whole file.
  private(set) var notes: [String] = []

  init(of nib: Nib, under policy: NibPolicy) {
    self.policy = policy
    entries = nib.verdicts(under: policy).map { verdict in
      let object = nib.objects[verdict.object]
      return Entry(
        object: object, fate: verdict.fate,
        keptBy: verdict.keepers.map { Self.phrase(for: $0, in: nib) },
        unretainedBy: verdict.unretainedBy.map { Self.name(of: nib.connections[$0], in: nib) },
        ownerMust: Self.duty(verdict.fate, for: object, under: policy))
    }
    if !policy.platforms.contains(nib.platform) {
      notes.append("this file is for \(nib.platform), which does not load by these rules")
    } else if policy.retainsTopLevelObjects, !nib.scenes.isEmpty {
      notes.append("no legacy call loads a storyboard; AppKit uses the modern-mac rules")
    } else if policy.isAppKit, entries.contains(where: { $0.fate != .kept }) {
      notes.append(
        "an NSWindowController or NSViewController that loads the nib keeps and releases them itself"
      )
    }
  }

  private static func phrase(for keeper: Verdict.Keeper, in nib: Nib) -> String {
    switch keeper {
    case .extraRetain: "an extra retain from loading"
    case .application: "the application, until it ends"
    case .framework: "the framework, as a shared instance"
    case .screen: "AppKit, while it is on screen"
    case .presenter: "whatever shows its scene"
    case .sceneController(let index): "its scene's controller, \(nib.objects[index].name)"
    case .window(let index): "its window, \(nib.objects[index].name)"
    case .connection(let number, let isCertain):
      name(of: nib.connections[number], in: nib) + (isCertain ? "" : ", if that is strong")
    }
  }

  private static func name(of connection: Nib.Connection, in nib: Nib) -> String {
    let noun = connection.kind.isOutlet ? "outlet" : connection.kind.description
    return "the \(noun) '\(connection.label)' of \(nib.objects[connection.source].name)"
  }

  private static func duty(_ fate: Verdict.Fate, for object: Nib.Object, under policy: NibPolicy)
    -> String
  {
    switch fate {
    case .kept: "nothing"
    case .keptIfStrong:
      "nothing if such an outlet is strong"
        + (policy.variablesRetain ? "" : " (a bare variable is not)")
        + "; else keep it from the returned array"
    case .freedUnlessKept: "keep it from the returned array or by a strong outlet, or it is freed"
    case .leakedUnlessReleased where object.traits.contains(.releasedWhenClosed):
      "close it, which releases it, or else release it once; never both"
    case .leakedUnlessReleased: "release it once, or it leaks"
    }
  }
}
