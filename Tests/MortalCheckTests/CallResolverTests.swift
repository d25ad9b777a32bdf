import Testing

@testable import MortalCheck

@Suite struct CallResolverTests {
  private let source = IndexedSource(
    """
    class Photo {}
    class Video {}
    protocol Loading { func load() }
    class Loader: Loading { func load() {} }
    class Library {
      func add(_ photo: Photo) {}
      func add(_ video: Video) {}
      func log(_ items: Photo..., level: Int = 0) {}
      func fetch(progress: (() -> Void)? = nil, done: () -> Void) {}
      func sort() {}
      func sort(reversed: Bool = false) {}
      func caller() {}
    }
    extension Publisher { func assign(to path: Int, on object: Photo) {} }
    let timer: Timer
    """)
  private let callGraph = CallGraph()

  private var resolver: CallResolver {
    CallResolver(project: source.project, frameworks: FrameworkTable(), callGraph: callGraph)
  }

  private func point() throws -> ProgramPoint {
    try source.builder(in: "Library.caller()").frame.point
  }

  private func resolve(_ call: Call, on type: Name = "Library", mayInferAdopter: Bool = true) throws
    -> CallResolver.Target?
  {
    resolver.method(
      call.name, call.arguments, of: try source.type(type), isStatic: false,
      mayInferAdopter: mayInferAdopter, at: try point())
  }

  @Test func anArgumentsTypeChoosesAnOverload() throws {
    let video = Value(type: ValueType(entity: try source.type("Video")))
    let target = try #require(try resolve(Call("add", [.none: video])))
    #expect(target.callee.parameter(0).type.name == "Video")
    #expect(!target.isAmbiguous)
  }

  @Test func anAmbiguousCallMayLeadToEachOverload() throws {
    #expect(try resolve(Call("add", [.none: Value()]))?.isAmbiguous == true)
    let overloads = try #require(try source.type("Library").members["add"]).functions
    #expect(overloads.map { callGraph.calls(to: $0).count } == [1, 1])
  }

  @Test func aWrongLabelMatchesNothing() throws {
    #expect(try resolve(Call("add", ["photo": Value()])) == nil)
  }

  @Test func anOverloadThatNeedsNoDefaultIsPreferred() throws {
    #expect(try resolve(Call("sort"))?.callee == source.function("Library.sort()"))
  }

  @Test func aVariadicParameterTakesSeveralArguments() throws {
    let call = Call("log", [.none: Value(), .none: Value(), "level": Value()])
    #expect(try resolve(call)?.parameterIndices == [0, 0, 1])
  }

  @Test func aLoneTrailingClosureGoesToTheParameterThatNeedsIt() throws {
    let call = Call(name: "fetch", arguments: [Call.Operand(isTrailing: true, value: Value())])
    #expect(try resolve(call)?.parameterIndices == [1])
  }

  @Test func aProtocolMayBeTakenForItsOnlyAdopter() throws {
    let target = try #require(try resolve(Call("load"), on: "Loading"))
    #expect(source.project.spelling(of: target.callee) == "Loader.load()")
    #expect(target.isInferred)
  }

  @Test func anyOtherCallThroughAProtocolIsUnresolved() throws {
    #expect(try resolve(Call("load"), on: "Loading", mayInferAdopter: false) == nil)
    #expect(callGraph.hasUnresolvedCall(named: "load"))
  }

  @Test func theProjectMayReplaceAFrameworksMethod() throws {
    let call = Call("assign", ["to": Value(), "on": Value()])
    let target = resolver.replacementOfFrameworkMethod(
      call.name, call.arguments, on: nil, at: try point())
    #expect(target?.callee.owner?.name == "Publisher")
  }

  @Test func aRowNeedsItsTypeAndItsLabel() throws {
    func row(_ label: Name, on type: Name) throws -> String? {
      let call = Call("scheduledTimer", [label: Value()])
      let type = try source.type(type)
      return resolver.frameworkRow(call.name, call.arguments, on: type, nextCall: nil)?.title
    }
    #expect(try row("repeats", on: "Timer") == "Timer.scheduledTimer")
    #expect(try row("repeats", on: "Photo") == nil)
    #expect(try row("target", on: "Timer") == nil)
  }

  @Test(arguments: [("disposed", "bind"), ("map", nil)] as [(Name, String?)])
  func aRowMayNeedTheNextCall(nextCall: Name, title: String?) {
    let closure = [Call.Operand(isTrailing: true, value: Value())]
    #expect(resolver.frameworkRow("bind", closure, on: nil, nextCall: nextCall)?.title == title)
  }
}
