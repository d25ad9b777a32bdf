/// Tells which Objective-C is built with automatic reference counting, going by its code.
struct ReferenceCounting {
  /// Whether over a quarter of the implementations count references by hand. The whole project is
  /// then taken to be built without ARC.
  private let isMostlyManual: Bool

  init(of project: Project) {
    let implementations = project.files.filter { $0.isObjectiveC && !$0.facts.instructions.isEmpty }
    let manual = implementations.count(where: \.facts.header.countsReferencesByHand)
    isMostlyManual = manual * 4 > implementations.count
  }

  func isAutomatic(in type: TypeEntity) -> Bool {
    type.parts.allSatisfy { isAutomatic(in: $0.file) }
  }

  func isAutomatic(in file: SourceFile) -> Bool {
    !file.isObjectiveC || !isMostlyManual && !file.facts.header.countsReferencesByHand
  }

  /// Without ARC, a property with no attribute, an instance variable and a `__block` variable do
  /// not retain.
  func retains(_ property: Property) -> Bool {
    !property.fact.traits.contains(.strongByDefault) || property.owner.map(isAutomatic) != false
  }

  func retains(_ step: Step) -> Bool {
    if let property = step.property { return retains(property) }
    return !step.isVariable || isAutomatic(in: step.point.function.file)
  }
}
