/// What calling a function does to the ownership of its receiver, its arguments and its result.
///
/// For `func add(_ child: Node) { children.append(child) }`, the one effect is that
/// `self.children` holds the first parameter.
struct Summary {
  /// After the call, one object holds another.
  struct Effect {
    let holder: AccessPath
    let held: AccessPath
    let steps: [Step]
    let isStrong: Bool
    let condition: Condition
  }

  var effects: [Effect] = []
  var resultType = ValueType()
  var resultDuration = StreamDuration.unknown
  /// The result, if it is always an object that the caller can reach anyway.
  var resultPath: AccessPath?
  /// The instances that the function makes and returns.
  var constructions: [Construction] = []
  /// The loop in which the function holds its receiver for good.
  var loop: EndlessLoop?
  var releaseEffects = ReleaseEffects()
  /// The links between the nodes of a list or a tree that the function changes.
  var relinked: Set<Property> = []
}
