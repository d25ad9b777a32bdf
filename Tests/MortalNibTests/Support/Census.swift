import MortalNib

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

  /// Loads a nib into stand-ins, releases them as the policy asks, and counts what is left.
  static func survivors(of nib: Nib, under policy: NibPolicy) throws -> (made: Int, left: Int) {
    let census = Census()
    func load() throws {
      var loader = NibLoader(policy: policy)
      loader.log = { _ in }
      for name in Set(nib.objects.map(\.className)) {
        loader.register({ census.watch(NibObject()) }, as: name)
      }
      let objects = try loader.load(nib, owner: census.watch(NibObject()))
      if policy.retainsTopLevelObjects { for object in objects { object.releaseExtraRetain() } }
    }
    try load()
    return (census.seen - 1, census.alive)
  }
}
