"""ASP.NET Core's routes. The labels are those of its own `EndpointDataSource`."""

from tests.support.change import project

APP = """
    --- Web/Web.csproj
    <Project Sdk="Microsoft.NET.Sdk.Web">
      <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
    </Project>
    --- Web/Program.cs
    var builder = WebApplication.CreateBuilder(args);
    builder.Services.AddControllers();
    var app = builder.Build();
    app.MapControllers();
    app.MapGet("/", () => "home");
    app.MapPost("/quote", (IPrices prices) => prices.Of(1));
    var api = app.MapGroup("/api").WithTags("api");
    api.MapGroup("todos").MapTodos();
    api.MapMethods($"{Paths.Ping}/{{id}}", ["GET", "HEAD"], Ping);
    app.Run();
    string Ping(int id) => "pong";
    --- Web/Prices.cs
    public static class Paths { public const string Ping = "ping"; }
    public interface IPrices { int Of(int id); }
    public class Prices : IPrices { public int Of(int id) => 5; }
    --- Web/Todos.cs
    static class Todos
    {
        public static void MapTodos(this RouteGroupBuilder group)
        {
            group.MapDelete("/{id:int}", Remove);
        }
        static int Remove(int id) => id;
    }
    --- Web/Controllers.cs
    using Microsoft.AspNetCore.Mvc;
    [ApiController, Route("v1/[controller]")]
    public abstract class Api : ControllerBase { [HttpGet("health")] public int Health() => 1; }
    public class ItemsController(IPrices prices) : Api
    {
        [HttpGet] public int List() => 0;
        [HttpGet("{id}/price", Name = "price")] public int Price(int id) => prices.Of(id);
        [HttpPut, HttpPatch, Route("[action]")] public int SaveAsync() => 0;
        [HttpPost("~/" + "old"), NonAction] public int Old() => 0;
        [HttpDelete("/all")] public int Clear() => Help();
        int Help() => 0;
    }
"""
ROUTES = {
    "GET /": "<module>",
    "POST /quote": "<module>",
    "DELETE /api/todos/{id:int}": "Todos.Remove",
    "GET /api/ping/{id}": "<module>",
    "HEAD /api/ping/{id}": "<module>",
    "GET /v1/Items/health": "Api.Health",
    "GET /v1/Items": "ItemsController.List",
    "GET /v1/Items/{id}/price": "ItemsController.Price",
    "PUT /v1/Items/Save": "ItemsController.SaveAsync",
    "PATCH /v1/Items/Save": "ItemsController.SaveAsync",
    "DELETE /all": "ItemsController.Clear",
}


def test_controllers_and_minimal_apis(make_repo, entry_points):
    assert entry_points(make_repo(project(APP))) == ROUTES


def test_a_change_reaches_the_routes_that_are_given_its_service(make_repo, reached):
    repo = make_repo(project(APP))
    rows = reached(repo, "Web/Prices.cs", "=> 5", "=> 6")
    assert rows == {"POST /quote": "affected", "GET /v1/Items/{id}/price": "affected"}
    assert reached(repo, "Web/Program.cs", '"pong"', '"pang"').keys() == {
        "GET /api/ping/{id}",
        "HEAD /api/ping/{id}",
    }
