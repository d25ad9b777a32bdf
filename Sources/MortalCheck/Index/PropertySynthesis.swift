/// Works out what the compiler makes of each `@property` of an Objective-C class.
///
/// A property, its instance variable and its accessors are declared apart, often in two files. The
/// analysis needs them as one: `_title = x` and `self.title = x` must set the same thing.
struct PropertySynthesis {
  struct Plan {
    let property: Property
    /// The property's fact, with what its instance variable and its accessors add.
    var fact: PropertyFact
    /// It is set only if the property has no storage.
    var getter: Function?
    var setter: Function?
    /// The name of its instance variable, if it has storage.
    var variableName: Name?
    /// That instance variable, if the class spells it out.
    var declaredVariable: Property?
  }

  private(set) var plans: [Plan] = []

  private let type: TypeEntity
  private let spelling: (Name) -> String
  /// The `@synthesize` or `@dynamic` for each property's name.
  private let directives: [Name: Property]

  init(of type: TypeEntity, directives: [Property], spelling: @escaping (Name) -> String) {
    self.type = type
    self.spelling = spelling
    self.directives = Dictionary(directives.map { ($0.fact.runtimeName, $0) }) { $1 }
    guard type.kind != .protocol else { return }

    // The last is taken, since a class extension redeclares its header's property.
    let own = type.members.values.compactMap { $0.properties.last(where: Self.isProperty) }
    plans = own.sorted { $0.number < $1.number }.map(plan)
    let ownNames = Set(own.map(\.name))
    for directive in directives where directive.fact.traits.contains(.synthesized) {
      guard !ownNames.contains(directive.fact.runtimeName) else { continue }
      // The property is a protocol's. If that is a framework's, only its variable is known.
      let property = type.property(directive.fact.runtimeName) ?? directive
      plans.append(Plan(property: property, fact: property.fact, variableName: directive.name))
    }
  }

  private static func isProperty(_ property: Property) -> Bool {
    property.file.isObjectiveC
      && property.fact.traits.isDisjoint(with: [.instanceVariable, .private])
  }

  private func plan(for property: Property) -> Plan {
    let name = spelling(property.name)
    let getter = method(property.name, of: property, parameterCount: 0)
    let setter = method(Name("set" + name.capitalizedFirst), of: property, parameterCount: 1)
    var plan = Plan(property: property, fact: property.fact, setter: setter)
    if type.members[property.name]?.properties.contains(where: \.isOutlet) == true {
      plan.fact.traits.insert(.outlet)
    }

    let directive = directives[property.name]
    let isSynthesized = directive?.fact.traits.contains(.synthesized) == true
    let variableName = isSynthesized ? directive?.name ?? .none : Name("_" + name)
    let variable = type.members[variableName]?.properties.last {
      $0.fact.traits.contains(.instanceVariable)
    }
    let traits = property.fact.traits
    let hasAllAccessors = getter != nil && (setter != nil || traits.contains(.readOnly))
    let getsNoStorage =
      hasAllAccessors || directive != nil || !traits.isDisjoint(with: [.computed, .static])
    guard isSynthesized || variable != nil || !getsNoStorage else {
      plan.fact.traits.insert(.computed)
      plan.getter = getter
      return plan
    }

    plan.variableName = variableName
    plan.declaredVariable = variable
    guard let variable else { return plan }
    plan.fact.traits.remove(.computed)
    if variable.isOutlet { plan.fact.traits.insert(.outlet) }
    if variable.strength != .strong { plan.fact.strength = variable.strength }
    return plan
  }

  private func method(_ name: Name, of property: Property, parameterCount: Int) -> Function? {
    type.members[name]?.functions.first {
      $0.hasInstructions && $0.isStatic == property.isStatic
        && $0.parameters.count == parameterCount
    }
  }
}
