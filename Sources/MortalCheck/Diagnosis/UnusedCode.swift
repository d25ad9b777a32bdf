/// Tells which of an app's methods and classes no code is seen to use.
///
/// That can be told only if all of an app is at hand, which an application delegate shows. A
/// library's code may have any number of users.
final class UnusedCode {
  private let analysis: Analysis
  private let isWholeApp: Bool
  /// The classes that some nib makes an instance of.
  private var classesInNibs: Set<TypeEntity> = []
  private var isNeverCreatedByClass: [TypeEntity: Bool] = [:]

  init(analysis: Analysis, nibs: [ProjectNib]) {
    self.analysis = analysis
    isWholeApp = analysis.project.hasApplicationDelegate
    for nib in nibs {
      for object in nib.nib.objects where object.role == .object {
        classesInNibs.formUnion(nib.classes[object.index])
      }
    }
  }

  /// Why a function may never run.
  func doubt(about function: Function) -> Doubt? {
    guard isWholeApp else { return nil }
    if let owner = function.owner, !function.isStatic, isNeverCreated(owner) {
      return "no code was found that creates \(analysis.project.spelling(of: owner))"
    }
    guard isNeverCalled(function) else { return nil }
    return "no code was found that calls \(analysis.project.spelling(of: function))"
  }

  /// Whether neither code nor a nib is seen to create an instance of a class.
  ///
  /// The class is then either dead code, or is created from its name, as a plug-in is. There is
  /// often just one instance of such a class.
  func isNeverCreated(_ type: TypeEntity) -> Bool {
    guard isWholeApp, type.kind == .class else { return false }
    if let known = isNeverCreatedByClass[type] { return known }
    let isNeverCreated =
      !type.inherits(anyOf: FrameworkClasses.createdByFrameworks)
      && !([type] + type.descendants).contains(where: mayBeCreated)
    isNeverCreatedByClass[type] = isNeverCreated
    return isNeverCreated
  }

  private func mayBeCreated(_ type: TypeEntity) -> Bool {
    if classesInNibs.contains(type) { return true }
    if type.declaration?.fact.traits.contains(.public) == true { return true }
    let constructions = analysis.usage.constructions[type, default: []]
    if constructions.contains(where: { !$0.point.function.file.isTest }) { return true }
    return analysis.project.isMentionedElsewhere(type) && hasFactory(type)
  }

  /// Whether a class has a method such as `static func instantiate() -> Self`.
  private func hasFactory(_ type: TypeEntity) -> Bool {
    let methods = type.lineage.lazy.flatMap(\.members.values).flatMap(\.functions)
    return methods.contains { method in
      guard method.isStatic, method.kind == .method else { return false }
      if method.fact.result.name == .selfType { return true }
      let result = analysis.project.resolve(method.fact.result, in: method).nominal
      return result.map(type.lineage.contains) == true
    }
  }

  /// Any Objective-C method, and a visible method with parameters, may meet a framework's protocol.
  private func isNeverCalled(_ function: Function) -> Bool {
    let traits = function.fact.traits
    guard function.kind == .method, !function.file.isObjectiveC,
      traits.isDisjoint(with: [.public, .override, .exposed]),
      traits.contains(.private) || function.parameters.isEmpty
    else { return false }
    let callGraph = analysis.usage.calls
    return callGraph.calls(to: function).isEmpty
      && !callGraph.hasUnresolvedCall(named: function.name)
  }
}
