/// The state that the parts of the interpreter share while they run one function.
///
/// The resolvers say what a name means. The trackers are told what happens, and add no edges.
final class FunctionContext {
  let function: Function
  let analysis: Analysis
  let usage: Usage

  let frame: Frame
  let builder: GraphBuilder
  let locals: Locals
  let frameworks: FrameworkModel
  let names: NameResolver
  let resolver: CallResolver
  let releases: ReleaseTracker
  let outlets: OutletTracker
  let work: WorkTracker

  /// The links of a list or a tree that the function or its callees change.
  var relinked: Set<Property> = []
  /// The getters whose summaries are being applied, the innermost last.
  var openGetters: [Function] = []

  init(_ function: Function, analysis: Analysis, usage: Usage) {
    self.function = function
    self.analysis = analysis
    self.usage = usage
    let project = analysis.project
    frame = Frame(function)
    builder = GraphBuilder(frame)
    locals = Locals(builder: builder)
    names = NameResolver(project: project, frameworks: analysis.frameworks, function: function)
    resolver = CallResolver(
      project: project, frameworks: analysis.frameworks, callGraph: usage.calls)
    releases = ReleaseTracker(log: usage.releases, project: project, builder: builder)
    outlets = OutletTracker(log: usage.outlets, builder: builder)
    work = WorkTracker(log: usage.work, builder: builder)
    frameworks = FrameworkModel(
      resolver: resolver, builder: builder, locals: locals, streams: StreamModel(), work: work)
  }
}

/// One job of the interpreter. The jobs call each other, as reading a property may call a getter.
protocol InterpreterPart {
  var context: FunctionContext { get }
}

extension InterpreterPart {
  var function: Function { context.function }
  var analysis: Analysis { context.analysis }
  var project: Project { context.analysis.project }
  var frame: Frame { context.frame }
  var builder: GraphBuilder { context.builder }
  var locals: Locals { context.locals }
  var names: NameResolver { context.names }
  var isObjectiveC: Bool { context.function.file.isObjectiveC }

  var reader: MemberReader { MemberReader(context: context) }
  var writer: MemberWriter { MemberWriter(context: context) }
  var calls: CallEvaluator { CallEvaluator(context: context) }
  var summaries: SummaryApplier { SummaryApplier(context: context) }
  var converter: TypeConverter { TypeConverter(context: context) }
}
