import Testing

@testable import MortalRuntime

@Suite struct SymbolNameTests {
  @Test(arguments: [
    ("$s3App5cacheSivp", GlobalVariable(module: "App", name: "cache", isStatic: false)),
    (
      "$s3App5StoreC6sharedACvpZ",
      GlobalVariable(module: "App", name: "Store.shared", isStatic: true)
    ),
    (
      "$s3App5StoreC6shared_WZTv_",
      GlobalVariable(module: "App", name: "Store.shared", isStatic: true)
    ),
    ("$s3App4mainyyF", nil), ("environ", nil),
  ])
  func aVariableIsNamedByItsSymbol(symbol: String, variable: GlobalVariable?) {
    #expect(SymbolName(symbol).variable == variable)
  }

  @Test func anAccessorOfAStaticPropertyIsStaticToo() {
    #expect(SymbolName("$s3App5cacheSivp").symbol(of: .getter) == "$s3App5cacheSivg")
    #expect(
      SymbolName("$s3App5StoreC6sharedACvpZ").symbol(of: .setter) == "$s3App5StoreC6sharedACvsZ")
  }

  @Test func aCopyOfAForwarderLeadsToItsClosure() {
    #expect(SymbolName("$s3App1fyyFyycfU_TA.12").forwardedFunction == "$s3App1fyyFyycfU_")
    #expect(SymbolName("$s3App1fyyFyycfU_").forwardedFunction == nil)
  }
}
