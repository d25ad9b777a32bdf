import MortalHeapGraph
import MortalImage
import MortalRuntime

/// Layouts flattened into lists of steps, so that scanning an object looks nothing up.
///
/// A class with `var name: String` and `weak var owner: Owner?` becomes two steps: a tagged
/// reference at offset 24, and a weak one at offset 32. Each step has its edge's label ready.
struct ScanPlans {
  /// A run of `steps`.
  typealias Plan = Range<Int>

  /// One value inside an object.
  struct Part {
    let layout: ValueLayout
    var offset = 0
    var field = FieldPath()

    var end: Int { offset + layout.size }
  }

  struct Step {
    enum Action {
      case strong, weak, unowned, unsafe, tagged, closure
      /// Treat each of `count` words as a possible pointer.
      case words(count: Int)
      /// Look at the type that is stored here; the place is `places[index]`.
      case existential(place: Int)
      /// Look at the case of the enum that is stored here, which is `choices[index]`.
      case choose(Int)
      case repeated(count: Int, stride: Int, plan: Plan)
      /// Note how much of its storage a slice shows. This adds no edge.
      case slice(SliceLayout)
    }

    var action: Action
    var offset: Int
    var label: UInt32
  }

  /// An enum, with a plan for each payload that has been met.
  struct Choice {
    let layout: EnumLayout
    let place: FieldPath
    var plans: [Plan?]
  }

  private struct ExistentialKey: Hashable {
    let place: Int
    let metadata: Address
  }

  private struct ClosureKey: Hashable {
    let base: UInt32
    let site: CodeSite
  }

  private(set) var steps: [Step] = []
  /// For each step that is a strong reference, the little that taking it needs.
  private(set) var strongReferences: [(offset: Int, label: UInt32)?] = []
  private(set) var labels: [EdgeLabel] = []
  private(set) var choices: [Choice] = []

  private var labelIndexes: [EdgeLabel: UInt32] = [:]
  private var places: [FieldPath] = []
  private var existentialPlans: [ExistentialKey: Plan] = [:]
  private var closureLabels: [ClosureKey: UInt32] = [:]
  /// Neighbouring objects often have the same closure, and this saves hashing for them.
  private var lastClosure: (key: ClosureKey, label: UInt32)?

  mutating func label(_ strength: Strength, at place: FieldPath = FieldPath()) -> UInt32 {
    index(of: EdgeLabel(strength, at: place))
  }

  /// A label like `base` that also says which closure the reference is the context of.
  mutating func label(_ base: UInt32, closure site: CodeSite) -> UInt32 {
    let key = ClosureKey(base: base, site: site)
    if let lastClosure, lastClosure.key == key { return lastClosure.label }
    var label = labels[Int(base)]
    label.closure = site
    let position = closureLabels[key] ?? index(of: label)
    closureLabels[key] = position
    lastClosure = (key, position)
    return position
  }

  /// A label like `base`, for a word that turned out not to be what its type promised.
  mutating func guessedLabel(like base: UInt32) -> UInt32 {
    var label = labels[Int(base)]
    label.strength = .guessed
    return index(of: label)
  }

  mutating func plan(for parts: [Part]) -> Plan {
    var flat: [Step] = []
    for part in parts { flatten(part.layout, offset: part.offset, place: part.field, into: &flat) }
    steps += flat
    strongReferences += flat.map {
      if case .strong = $0.action { ($0.offset, $0.label) } else { nil }
    }
    return steps.count - flat.count..<steps.count
  }

  mutating func plan(forPayload index: Int, ofChoice choice: Int) -> Plan {
    if let known = choices[choice].plans[index] { return known }
    let payload = choices[choice].layout.payloads[index]
    let made = plan(for: [
      Part(layout: payload.layout, field: choices[choice].place.entering(payload.name))
    ])
    choices[choice].plans[index] = made
    return made
  }

  /// The plan for the three words of an existential that holds a value of the given type.
  mutating func plan(forExistential site: Int, holding metadata: Address, layouts: LayoutEngine)
    -> Plan
  {
    let key = ExistentialKey(place: site, metadata: metadata)
    if let known = existentialPlans[key] { return known }
    var place = places[site]
    let content: ValueLayout
    if layouts.reflection.witnesses(ofMetadata: metadata)?.isInline == false {
      content = ValueLayout(words: 1, .reference(.strong))
      place.slot = .other
    } else {
      let bufferSize = RuntimeLayout.Existential.bufferSize
      let inline = layouts.layout(ofMetadata: metadata).flatMap { $0.size <= bufferSize ? $0 : nil }
      content = inline ?? ValueLayout(words: bufferSize / 8, .unknown)
      if place.slot == .property { place.slot = .existentialProperty }
    }
    let made = plan(for: [Part(layout: content, field: place)])
    existentialPlans[key] = made
    return made
  }

  private mutating func flatten(
    _ layout: ValueLayout, offset: Int, place: FieldPath, into flat: inout [Step]
  ) {
    guard layout.size >= 8 else { return }
    func add(_ action: Step.Action, _ strength: Strength, to plans: inout ScanPlans) {
      flat.append(Step(action: action, offset: offset, label: plans.label(strength, at: place)))
    }
    if let slice = layout.slice { add(.slice(slice), .strong, to: &self) }
    switch layout.content {
    case .inert: break
    case .plain: add(.words(count: layout.size / 8), .unsafe, to: &self)
    case .unknown, .reference(.guessed): add(.words(count: layout.size / 8), .guessed, to: &self)
    case .reference(.strong): add(.strong, .strong, to: &self)
    case .reference(.weak): add(.weak, .weak, to: &self)
    case .reference(.unowned): add(.unowned, .unowned, to: &self)
    case .reference(.unsafe): add(.unsafe, .unsafe, to: &self)
    case .taggedReference: add(.tagged, .strong, to: &self)
    case .closure: add(.closure, .strong, to: &self)
    case .existential:
      places.append(place)
      add(.existential(place: places.count - 1), .strong, to: &self)
    case .fields(let fields):
      for field in fields {
        let inner = place.entering(field.name)
        flatten(field.layout, offset: offset + field.offset, place: inner, into: &flat)
      }
    case .cases(let cases) where cases.isNullablePayload:
      let payload = cases.payloads[0]
      flatten(
        payload.layout, offset: offset, place: place.entering(payload.name), into: &flat
      )
    case .cases(let cases):
      choices.append(Choice(layout: cases, place: place, plans: cases.payloads.map { _ in nil }))
      add(.choose(choices.count - 1), .guessed, to: &self)
    case .elements(let count, let element):
      let plan = plan(for: [Part(layout: element, field: place.element)])
      if !plan.isEmpty {
        add(.repeated(count: count, stride: element.stride, plan: plan), .strong, to: &self)
      }
    }
  }

  mutating func index(of label: EdgeLabel) -> UInt32 {
    var label = label
    if label.strength != .strong { label.field.isVariable = false }
    if let known = labelIndexes[label] { return known }
    labelIndexes[label] = UInt32(labels.count)
    labels.append(label)
    return UInt32(labels.count - 1)
  }
}
