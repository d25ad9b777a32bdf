import Foundation
import MortalNib

/// Prints what becomes of a top-level object, for each kind of outlet and each policy.
///
/// With the argument `forget` or `release`, it loads once by the legacy Mac rules instead, and
/// leaves out the release or makes it. With `inspect`, it runs the code of the guide.
@main enum NibOwners {
  static func main() throws {
    let url = URL(filePath: #filePath).appending(path: "../../Inspector.xib").standardized
    let nib = try Nib(contentsOf: url)
    switch CommandLine.arguments.dropFirst().first {
    case "forget": try load(nib, releasing: false)
    case "release": try load(nib, releasing: true)
    case "inspect": try inspect(url)
    default: try printTable(for: nib)
    }
  }

  private static func loader(_ policy: NibPolicy) -> NibLoader {
    var loader = NibLoader(policy: policy)
    loader.register(Panel.init)
    return loader
  }

  private static func load(_ nib: Nib, releasing: Bool) throws {
    let objects = try loader(.legacyMac).load(nib, owner: StrongOwner())
    if releasing { for object in objects { object.releaseExtraRetain() } }
  }

  private static func printTable(for nib: Nib) throws {
    let owners: KeyValuePairs<String, (NibLoader) -> NibObject> = [
      "variable": { _ in VariableOwner() },
      "strong setter": { _ in StrongOwner() },
      "weak setter": { _ in WeakOwner() },
      "assign setter": { _ in AssignOwner() },
      "controller": { PanelController(nib: nib, loader: $0) },
    ]
    print("| Outlet | iOS | Legacy Mac, released | Legacy Mac, not released | Modern Mac |")
    print("|---|---|---|---|---|")
    let columns: [(NibPolicy, releases: Bool)] = [
      (.iOS, false), (.legacyMac, true), (.legacyMac, false), (.modernMac, false),
    ]
    for (name, makeOwner) in owners {
      let cells = try columns.map { try fate(in: nib, loader($0), releasing: $1, makeOwner) }
      print("| \(name) | \(cells.joined(separator: " | ")) |")
    }
  }

  /// Looks at the panel after loading, and again after the owner has gone.
  private static func fate(
    in nib: Nib, _ loader: NibLoader, releasing: Bool, _ makeOwner: (NibLoader) -> NibObject
  ) throws -> String {
    func whileOwnerLives() throws -> String? {
      let owner = makeOwner(loader)
      if let controller = owner as? NibController {
        try controller.loadIfNeeded()
      } else {
        for object in try loader.load(nib, owner: owner) where releasing {
          object.releaseExtraRetain()
        }
      }
      return withExtendedLifetime(owner) {
        guard Panel.latest == nil else { return nil }
        return owner.danglingOutlets.isEmpty ? "freed at once" : "dangles"
      }
    }
    if let earlyEnd = try whileOwnerLives() { return earlyEnd }
    guard let leaked = Panel.latest else { return "dies with owner" }
    leaked.releaseExtraRetain()
    return "leaks"
  }
}
