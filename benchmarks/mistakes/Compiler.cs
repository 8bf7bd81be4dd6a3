// Compiles some projects with Roslyn for each line of input, and prints their errors and a line
// with a null character. Unlike csc, it goes on to method bodies after an error in a declaration,
// so it can judge tests whose packages are not installed.
//
// Arguments: the folder of reference assemblies, the symbols to define, then the folder of each
// project after those that it needs.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

var options = new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: args[1].Split(';'));
var library = Directory.GetFiles(args[0], "*.dll").Select(path => MetadataReference.CreateFromFile(path)).ToList();
var usings = "System System.Collections.Generic System.IO System.Linq System.Threading System.Threading.Tasks";
var implicitUsings = string.Concat(usings.Split(' ').Select(name => $"global using {name};"));
var friends = string.Concat(args.Skip(2).Select(folder =>
    $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{Path.GetFileName(folder)}\")]"));
var parsed = new Dictionary<(string, string), SyntaxTree>();

SyntaxTree Parse(string path, string text)
{
    if (!parsed.TryGetValue((path, text), out var tree))
        parsed[(path, text)] = tree = CSharpSyntaxTree.ParseText(text, options, path);
    return tree;
}

while (Console.ReadLine() != null)
{
    var references = new List<MetadataReference>(library);
    foreach (var folder in args.Skip(2))
    {
        var trees = Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories)
            .Select(path => Parse(path, File.ReadAllText(path))).ToList();
        // A project names its friends with the keys of signed assemblies, which these are not.
        var hasFriends = trees.Any(tree => tree.ToString().Contains("InternalsVisibleTo"));
        trees.Add(Parse("implicit", implicitUsings + (hasFriends ? friends : "")));
        var settings = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, concurrentBuild: false);
        var compilation = CSharpCompilation.Create(Path.GetFileName(folder), trees, references, settings);
        foreach (var each in compilation.GetDiagnostics().Where(each => each.Severity == DiagnosticSeverity.Error))
            Console.WriteLine(each);
        references.Add(compilation.ToMetadataReference());
    }
    Console.WriteLine("\0");
}
