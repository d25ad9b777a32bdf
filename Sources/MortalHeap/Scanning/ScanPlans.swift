import MortalProcess

/// Layouts flattened into lists of steps, so that scanning an object looks nothing up.
struct ScanPlans {
  /// A run of `steps`.
  typealias Plan = Range<Int>

  struct Step {
    enum Action {
      case strong, weak, unowned, unsafe, tagged, closure
      /// Treat each of `count` words as a possible pointer.
      case words(count: Int)
      /// Look at the type that is stored here; the place is `places[index]`.
      case existential(place: Int)
      case choose(Int)
      case repeated(count: Int, stride: Int, plan: Plan)
    }

    var action: Action
    var offset: Int
    var label: UInt32
  }

  /// An enum, with a plan for each payload that has been met.
  struct Choice {
    let layout: EnumLayout
    let place: Place
    var plans: [Plan?]
  }

  private struct Dynamic: Hashable {
    var site: Int
    var first: Address
    var second: Address = 0
  }

  private(set) var steps: [Step] = []
  private(set) var labels: [EdgeLabel] = []
  private(set) var choices: [Choice] = []

  private var labelIndexes: [EdgeLabel: UInt32] = [:]
  private var places: [Place] = []
  private var existentialPlans: [Dynamic: Plan] = [:]
  private var closureLabels: [Dynamic: UInt32] = [:]
  private var lastClosure = (key: Dynamic(site: -1, first: 0), label: UInt32(0))

  mutating func label(_ strength: Strength, at place: Place) -> UInt32 {
    index(of: EdgeLabel(strength: strength, place: place))
  }

  /// A label like `base` that also says which closure the reference is the context of.
  mutating func label(_ base: UInt32, closure site: ClosureSite) -> UInt32 {
    let key = Dynamic(site: Int(base), first: site.function, second: site.contextMetadata)
    if key == lastClosure.key { return lastClosure.label }
    var label = labels[Int(base)]
    label.closure = site
    lastClosure = (key, closureLabels[key] ?? index(of: label))
    closureLabels[key] = lastClosure.label
    return lastClosure.label
  }

  /// A label like `base`, for a word that turned out not to be what its type promised.
  mutating func guessedLabel(like base: UInt32) -> UInt32 {
    var label = labels[Int(base)]
    label.strength = .guessed
    return index(of: label)
  }

  mutating func plan(for parts: [(layout: ValueLayout, offset: Int, place: Place)]) -> Plan {
    var flat: [Step] = []
    for part in parts { flatten(part.layout, offset: part.offset, place: part.place, into: &flat) }
    steps += flat
    return steps.count - flat.count..<steps.count
  }

  mutating func plan(forPayload index: Int, ofChoice choice: Int) -> Plan {
    if let known = choices[choice].plans[index] { return known }
    let payload = choices[choice].layout.payloads[index]
    let made = plan(for: [
      (payload.layout, 0, choices[choice].place.entering(payload.name))
    ])
    choices[choice].plans[index] = made
    return made
  }

  /// The plan for the three words of an existential that holds a value of the given type.
  mutating func plan(forExistential site: Int, holding metadata: Address, layouts: LayoutEngine)
    -> Plan
  {
    let key = Dynamic(site: site, first: metadata)
    if let known = existentialPlans[key] { return known }
    var place = places[site]
    let content: ValueLayout
    if layouts.reflection.witnesses(ofMetadata: metadata)?.isInline == false {
      content = ValueLayout(words: 1, .reference(.strong))
      place.slot = .other
    } else {
      let inline = layouts.layout(ofMetadata: metadata).flatMap { $0.size <= 24 ? $0 : nil }
      content = inline ?? ValueLayout(words: 3, .unknown)
      if place.slot == .property { place.slot = .existentialProperty }
    }
    existentialPlans[key] = plan(for: [(content, 0, place)])
    return existentialPlans[key] ?? 0..<0
  }

  private mutating func flatten(
    _ layout: ValueLayout, offset: Int, place: Place, into flat: inout [Step]
  ) {
    guard layout.size >= 8 else { return }
    func add(_ action: Step.Action, _ strength: Strength, to plans: inout ScanPlans) {
      flat.append(Step(action: action, offset: offset, label: plans.label(strength, at: place)))
    }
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
    case .cases(let cases) where cases.isCheckedByPayload:
      let payload = cases.payloads[0]
      flatten(
        payload.layout, offset: offset, place: place.entering(payload.name), into: &flat
      )
    case .cases(let cases):
      choices.append(Choice(layout: cases, place: place, plans: cases.payloads.map { _ in nil }))
      add(.choose(choices.count - 1), .guessed, to: &self)
    case .elements(let count, let element):
      let inner = place.element
      let plan = plan(for: [(element, 0, inner)])
      if !plan.isEmpty {
        add(.repeated(count: count, stride: element.stride, plan: plan), .strong, to: &self)
      }
    }
  }

  mutating func index(of label: EdgeLabel) -> UInt32 {
    var label = label
    if label.strength != .strong { label.place.isVariable = false }
    if let known = labelIndexes[label] { return known }
    labelIndexes[label] = UInt32(labels.count)
    labels.append(label)
    return UInt32(labels.count - 1)
  }
}

extension EnumLayout {
  /// Whether the empty cases are low addresses in a payload that already passes over those, as an
  /// optional reference or closure does. Such an enum can be scanned as if it were its payload.
  fileprivate var isCheckedByPayload: Bool {
    guard case .spareValues(tagSize: 0) = discriminator else { return false }
    switch payloads[0].layout.content {
    case .reference, .closure, .existential: return true
    default: return payloadSize == 8 && payloads[0].layout.spareValues.isLowAddress
    }
  }
}

extension SpareValues {
  fileprivate var isLowAddress: Bool {
    if case .lowAddress = encoding { true } else { false }
  }
}
