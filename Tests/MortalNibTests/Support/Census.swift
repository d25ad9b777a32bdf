import MortalNib
import MortalTesting

/// Watches objects without keeping them.
final class Census {
  private struct Watch { weak var object: NibObject? }

  private var watches: [Watch] = []

  var seen: Int { watches.count }
  var alive: Int { watches.count { $0.object != nil } }

  func watch<Object: NibObject>(_ object: Object) -> Object {
    watches.append(Watch(object: object))
    return object
  }

  /// Loads a nib into stand-ins, releases them as the policy asks, and fails if any is left.
  /// Returns how many were made.
  @discardableResult
  static func expectAllFreed(loading nib: Nib, under policy: NibPolicy) throws -> Int {
    let census = Census()
    try expectNoLeaks(within: .zero) {
      var loader = NibLoader(policy: policy)
      loader.log = { _ in }
      for name in Set(nib.objects.map(\.className)) {
        loader.register({ census.watch(trackForLeaks(NibObject())) }, as: name)
      }
      let objects = try loader.load(nib, owner: trackForLeaks(NibObject()))
      if policy.retainsTopLevelObjects { for object in objects { object.releaseExtraRetain() } }
    }
    return census.seen
  }
}
