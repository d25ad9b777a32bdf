import MortalReport
import MortalSystem

/// What to do about objects that no root keeps.
enum LeakAdvice {
  /// A part of Mortal's library that makes one kind of loop end by itself.
  private struct Cure {
    /// A property that stores a callback is of this kind if its name has one of these words.
    let words: Set<String>
    let hint: String
  }

  private static let cures = [
    Cure(
      words: [
        "cancel", "cancels", "canceled", "cancelled", "cancellation", "cancellable", "cancellables",
      ],
      hint: "with Mortal's CancelToken, a callback may capture self strongly"),
    Cure(
      words: [
        "complete", "completed", "completion", "completions", "result", "results", "success",
        "finish", "finished",
      ],
      hint: "with Mortal's Future, a callback may capture self strongly"),
  ]

  static let lostObject = Fix(
    .init(
      .release,
      advice: "balance each Unmanaged.passRetained or retain() of it with a release, "
        + "and deinitialize raw memory that holds it before freeing the memory"))

  static let loopThroughRawMemory = Fix(
    .init(
      .release,
      advice:
        "release the reference that is stored in raw memory or as Unmanaged when the work ends"),
    hint: "deinit cannot release it, since that reference keeps deinit from running")

  /// How to break a loop at its last link.
  static func fix(forLoop loop: FoldedChain) -> Fix {
    guard let last = loop.links.last else { return lostObject }
    if isUndecided(loop) {
      let list = undecidedProperties(in: loop).joined(separator: " and ")
      let weakening = Fix.Change(
        .declareWeak, advice: "of \(list), make the one that points back at its owner weak")
      let clearing = last.clearableProperty.map {
        Fix.Change(.clear, $0, at: last.location, advice: "set \($0) to nil when the work ends")
      }
      return Fix([weakening, clearing].compactMap(\.self))
    }

    let handover = Idiom.handovers.fix(given: loop.landmarks)?.changes
    guard last.closure != nil else {
      // The library's own call takes back just what it was given.
      return Fix(last.canBeWeak ? last.weakening + (handover ?? []) : handover ?? last.weakening)
    }
    let clearing = clearing(ofClosureIn: loop)
    let others = handover ?? clearing.changes
    // In `screen.onTap = { helper.run() }`, a weak capture would free the helper at once.
    let passesAnotherObject = loop.links.dropLast().contains(where: \.leadsToUserObject)
    let mayOwn =
      passesAnotherObject && last.isSoleOwner && last.leadsToUserObject && !last.capturesItsOwnClass
      && !loop.links[0].blame.pointsAtPart
    let changes =
      mayOwn
      ? others
        + last.weakening.map {
          $0.onlyIf("something else owns the \(last.target?.shortName ?? "object")")
        } : last.weakening + others
    return Fix(changes, hint: handover == nil ? clearing.hint : nil)
  }

  private static func clearing(ofClosureIn loop: FoldedChain) -> Fix {

    // A capture's loop also ends if the property that stores the closure is cleared. A name with
    // `$` in it is the compiler's, and cannot be written.
    guard let last = loop.links.last, last.isUsers, last.target != nil,
      let store = loop.links.dropLast().last(where: { $0.closure == nil && $0.isUsers }),
      let property = store.field.clearable?.property, !property.contains("$")
    else { return Fix() }
    let clearing = Fix.Change(
      .clear, store.clearableProperty, at: store.location,
      advice: "clear \(property.dropFirst()) when the work ends")
    return Fix(clearing, hint: cure(for: loop, storedIn: store))
  }

  /// The user cannot edit a library, but can use it so that it does not leak, or keeps nothing of
  /// theirs.
  ///
  /// - Parameters:
  ///   - path: From the leaked object to something of the user's, or else round its loop.
  ///   - isLoop: Whether the leaked object is in a cycle.
  static func fix(forForeignLeak path: FoldedChain, isLoop: Bool) -> Fix {
    guard let first = path.links.first else { return lostObject }
    if let known = Idiom.leaks.fix(given: path.landmarks) {
      // A timer that no longer captures the object still leaks, but is small.
      let isTimer = path.links.contains { $0.holderType?.knownLeak == .timer }
      return Fix(
        (isTimer ? path.links.last?.weakeningOfCapture ?? [] : []) + known.changes,
        cause: known.cause)
    }
    if let handover = Idiom.handovers.fix(given: path.landmarks) { return handover }
    guard isLoop else { return lostObject }
    let leaked = first.shortHolderName
    if first.author == .dependency {
      let isSubclass = first.holderType?.isUserClass == true
      let culprit =
        isSubclass
        ? "the dependency's class that \(leaked) inherits from" : "a dependency's \(leaked)"
      return Fix(
        .init(.endWork, leaked, advice: "complete, cancel or close it on every path"),
        cause: "\(culprit) keeps itself until its work ends")
    }
    let advice =
      "empty the \(leaked) before its last use ends, since you cannot break the toolchain's own cycle"
    return Fix(.init(.clear, leaked, advice: advice))
  }

  /// What to do about a leak that keeps nothing of the user's, given the types that it keeps.
  static func fix(forToolchainLeakOf types: [Retained]) -> Fix {
    let landmarks = Set(types.map { Idiom.Landmark.type(String($0.type.prefix { $0 != "<" })) })
    return Idiom.leaks.fix(given: landmarks)
      ?? Fix(
        .init(
          .investigate,
          advice:
            "reuse one such object instead of making many, and report the leak to Swift's maintainers"
        ),
        cause: "no workaround is known")
  }

  /// Whether several properties of a loop are equally fit to be made weak.
  static func isUndecided(_ loop: FoldedChain) -> Bool {
    loop.links.last?.blame.isUndecidedProperty == true && undecidedProperties(in: loop).count > 1
  }

  /// The properties of a loop about which nothing says whether they point back, each once.
  private static func undecidedProperties(in loop: FoldedChain) -> [String] {
    var seen = Set<String>()
    return loop.links.filter(\.blame.isUndecidedProperty).map(\.property).filter {
      seen.insert($0).inserted
    }
  }

  private static func cure(for loop: FoldedChain, storedIn store: FoldedLink) -> String? {
    let holders = loop.links.compactMap(\.holderType)
    if holders.contains(where: \.isFromOwnLibrary) { return nil }
    if holders.contains(where: \.isDispatchSource) {
      return "Mortal's WeakTimer does not keep its owner"
    }
    let words = Identifier(store.field.names).words
    return cures.first { !$0.words.isDisjoint(with: words) }?.hint
  }
}
